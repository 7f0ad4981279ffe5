/* Argument splitting, and the quoting that carries the words into a script. */
#include "translators/words.h"

#include <string.h>

#include "backends/wrapper/shell.h"
#include "tests/fuzz/fuzz.h"

static void check_quoted(struct arena *a, const struct word *word, bool has_parameter)
{
	struct shell sh = { .text.arena = a, .has_parameter = has_parameter };
	shell_add_word(&sh, word);
	const char *quoted = text_string(&sh.text);
	REQUIRE(*quoted && !strchr(quoted, '\r') && !strstr(quoted, "\n#"));
	REQUIRE(string_equals(quoted, string_as_utf8(a, quoted)));
}

/* Any text in single quotes is one word: that text. */
static void check_round_trip(struct arena *a, const char *text)
{
	struct diags d = { .arena = a };
	struct words words = { 0 };
	const char *quoted = arena_printf(a, "'%s'", string_replace(a, text, "'", "'\\''"));
	REQUIRE(words_split(a, quoted, NOWHERE, true, &words, &d));
	REQUIRE(words.count == 1 && !d.count);
	REQUIRE(string_equals(word_text(a, &words.items[0]), text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	const struct source *src = fuzz_source(a, data, size);
	struct words words = { 0 };
	bool is_split = words_split(a, src->text, span_of_source(src), true, &words, &d);
	REQUIRE(is_split == !d.error_count);
	VECTOR_PUSH(a, &words, word_with_variables(a, src->text));
	VECTOR_PUSH(a, &words, word_literal(a, src->text));
	FOR_EACH (word, &words)
		check_quoted(a, word, size % 2);
	check_round_trip(a, src->text);
	fuzz_print(&d);
	arena_free(a);
	return 0;
}
