#include "backends/common/directive_options.h"

/* Quotes keep blanks in a word, and are dropped. A word that starts with # begins a comment. */
static struct strings words_of(struct arena *a, const char *text)
{
	struct strings words = { 0 };
	while (*(text += strspn(text, BLANKS)) && *text != '#') {
		struct text word = { .arena = a };
		for (char quote = 0; *text && (quote || !strchr(BLANKS, *text)); text++) {
			if (*text == quote)
				quote = 0;
			else if (!quote && strchr("\"'", *text))
				quote = *text;
			else
				text_add_char(&word, *text);
		}
		strings_add(a, &words, text_string(&word));
	}
	return words;
}

/* A negative number is a value. */
static bool is_option(const char *word)
{
	return *word == '-' && !strspn(word + 1, DIGITS);
}

struct scheduler_options options_split(
    struct arena *a, const char *text, struct span from, const char *flag_letters)
{
	struct scheduler_options options = { 0 };
	struct strings words = words_of(a, text);
	for (size_t next = 0; next < words.count;) {
		const char *word = words.items[next];
		struct strings all = { words.items + next++, 1, 0 };
		for (; next < words.count && !is_option(words.items[next]); next++)
			all.count++;
		struct origin origin = { from, strings_join(a, &all, " "), NULL };
		const char *name = word;
		const char *attached = "";
		if (!is_option(word))
			continue;
		if (string_starts_with(word, "--")) {
			name = arena_strndup(a, word, strcspn(word, "="));
			attached = strchr(word, '=') ? strchr(word, '=') + 1 : "";
		} else if (flag_letters && word[1]) {
			for (word++; word[1] && strchr(flag_letters, *word); word++)
				VECTOR_PUSH(a, &options,
				    (struct scheduler_option){
				        arena_printf(a, "-%c", *word), "", origin });
			name = arena_printf(a, "-%c", *word);
			attached = word + 1;
		}
		struct text value = { .arena = a };
		text_add(&value, attached);
		for (size_t i = 1; i < all.count; i++)
			text_add_item(&value, " ", all.items[i]);
		VECTOR_PUSH(
		    a, &options, (struct scheduler_option){ name, text_string(&value), origin });
	}
	return options;
}

void options_add_list(struct arena *a, const struct scheduler_option *list, const char *prefix,
    struct scheduler_options *options)
{
	struct strings items = strings_split(a, list->value, ", ");
	FOR_EACH (item, &items) {
		int length = (int)strcspn(*item, "=");
		VECTOR_PUSH(a, options,
		    (struct scheduler_option){ arena_printf(a, "%s%.*s", prefix, length, *item),
		        (*item)[length] ? *item + length + 1 : "true",
		        { list->origin.from, arena_printf(a, "%s %s", list->name, *item), NULL } });
	}
}
