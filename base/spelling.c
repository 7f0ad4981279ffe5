#include "base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/units.h"

enum { LONGEST_NAME = 64 };

static bool same_letter(char left, char right)
{
	return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns)
{
	/* GLUE's names are long and share most of their letters. */
	for (; rows && columns && same_letter(*left, *right); rows--, columns--) {
		left++;
		right++;
	}
	while (rows && columns && same_letter(left[rows - 1], right[columns - 1])) {
		rows--;
		columns--;
	}
	uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
	for (size_t i = 0; i <= rows; i++) {
		for (size_t k = 0; k <= columns; k++) {
			if (i == 0 || k == 0) {
				cost[i][k] = (uint8_t)(i + k);
				continue;
			}
			int64_t best = cost[i - 1][k - 1] + !same_letter(left[i - 1], right[k - 1]);
			best = smaller_of(best, smaller_of(cost[i - 1][k], cost[i][k - 1]) + 1);
			if (i > 1 && k > 1 && same_letter(left[i - 1], right[k - 2]) &&
			    same_letter(left[i - 2], right[k - 1]))
				best = smaller_of(best, cost[i - 2][k - 2] + 1);
			cost[i][k] = (uint8_t)best;
		}
	}
	return cost[rows][columns];
}

void spelling_offer(struct spelling *s, const char *known)
{
	size_t written_length = strnlen(s->written, LONGEST_NAME + 1);
	size_t known_length = strlen(known);
	size_t tolerated = 1 + (size_t)(written_length > 5) + (size_t)(written_length > 14);
	if (written_length > LONGEST_NAME || known_length > LONGEST_NAME ||
	    written_length > known_length + tolerated || known_length > written_length + tolerated)
		return;

	size_t distance = edit_distance(s->written, written_length, known, known_length);
	if (distance <= tolerated && (!s->best || distance < s->best_distance)) {
		s->best = known;
		s->best_distance = distance;
	}
}
