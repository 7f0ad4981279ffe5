#include "backends/wrapper/shell.h"

#include <string.h>

/* Torque cuts lines at 32767 bytes. */
enum { LINE_MAX_BYTES = 4000 };

const char shell_preamble[] = "cebatch_newline='\n'\n";

static void break_long_line(struct text *out)
{
	if (out->length > LINE_MAX_BYTES &&
	    !memrchr(out->data + out->length - LINE_MAX_BYTES, '\n', LINE_MAX_BYTES))
		text_add(out, "\\\n");
}

/* The length of the run that can stand between single quotes as it is. */
static size_t plain_length(const char *text, size_t max_bytes)
{
	size_t length = 0;
	while (length < max_bytes && length < LINE_MAX_BYTES) {
		unsigned char byte = (unsigned char)text[length];
		size_t character_length = utf8_character_length(text + length);
		if (byte < ' ' || byte == 0x7f || byte == '\'' || !character_length)
			break;
		length += character_length;
	}
	return length;
}

static void add_text(struct text *out, const char *text, size_t length)
{
	for (size_t done = 0; done < length;) {
		size_t plain = plain_length(text + done, length - done);
		break_long_line(out);
		if (plain) {
			text_add_char(out, '\'');
			text_add_bytes(out, text + done, plain);
			text_add_char(out, '\'');
		} else if (text[done] == '\'') {
			text_add(out, "\\'");
		} else if (text[done] == '\n') {
			text_add(out, "\"$cebatch_newline\"");
		} else {
			text_printf(out, "\"$(printf '\\%03o')\"", (unsigned char)text[done]);
		}
		done += plain ? plain : 1;
	}
}

static void add_pattern_text(struct text *out, const char *text, size_t length)
{
	static const char pattern_bytes[] = "*?[]!-";
	bool has_pattern =
	    memchr(text, '*', length) || memchr(text, '?', length) || memchr(text, '[', length);
	for (size_t done = 0; done < length;) {
		size_t literal = has_pattern ? strcspn(text + done, pattern_bytes) : length;
		literal = literal < length - done ? literal : length - done;
		add_text(out, text + done, literal);
		done += literal;
		if (done < length) {
			break_long_line(out);
			text_add_char(out, text[done++]);
		}
	}
}

static void add_marked(struct shell *sh, const char *text, bool is_bare, const char *parameter)
{
	const char *sought = sh->has_job_id ? JOB_ID_MARK : JOB_PARAMETER_MARK;
	for (;;) {
		const char *mark =
		    sh->has_parameter || sh->has_job_id ? strstr(text, sought) : NULL;
		size_t length = mark ? (size_t)(mark - text) : strlen(text);
		(is_bare ? add_pattern_text : add_text)(&sh->text, text, length);
		if (!mark)
			return;
		text_add(&sh->text, sh->has_job_id ? "\"$cebatch_job_id\"" : parameter);
		text = mark + strlen(sought);
	}
}

void shell_add_quoted(struct shell *sh, const char *text)
{
	if (text && *text)
		add_marked(sh, text, false, "\"$cebatch_parameter\"");
	else
		text_add(&sh->text, "''");
}

void shell_add_pattern(struct shell *sh, const char *pattern)
{
	add_marked(sh, pattern, true, "\"$cebatch_parameter\"");
}

void shell_add_word(struct shell *sh, const struct word *word)
{
	if (!word->count)
		text_add(&sh->text, "''");
	FOR_EACH (piece, word) {
		if (piece->kind == PIECE_QUOTED)
			shell_add_quoted(sh, piece->text);
		else if (piece->kind == PIECE_BARE) /* as if the value had been written there */
			add_marked(sh, piece->text, true, "${cebatch_parameter}");
		else
			text_printf(&sh->text,
			    piece->kind == PIECE_VARIABLE ? "\"${%s}\"" : "${%s}", piece->text);
	}
}

void shell_add_path(struct shell *sh, const char *path, bool is_on_submit_host)
{
	if (is_on_submit_host)
		text_add(&sh->text, "\"$cebatch_root\"");
	shell_add_quoted(sh, path);
}
