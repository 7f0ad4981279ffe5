#include "store/story.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json_text.h"
#include "base/units.h"

enum { PART_INTENT, PART_FACTS, PART_REQUEST, PART_SCRIPT, PART_COUNT };
enum { STORY_MAX_BYTES = 256 * MIB_BYTES };

/* Each part ends with a NUL, so the two texts stay as they are, whatever their encoding. */
struct text story_pack(struct arena *a, const struct story *story)
{
	const char *parts[] = { json_to_text(a, json_incref(story->facts), JSON_COMPACT),
		story->request, story->script };
	struct text packed = { .arena = a };
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		text_add_bytes(&packed, parts[i], strlen(parts[i]) + 1);
	return packed;
}

bool story_read(struct arena *a, const struct record *record, struct story *story)
{
	*story = (struct story){ 0 };
	int fd = record->key ? open(record_file(a, record->store, record->key, "lock"),
	                           O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
	                     : -1;
	if (fd < 0)
		return false;
	size_t length = 0;
	const char *bytes = file_read_descriptor(a, fd, STORY_MAX_BYTES, &length);
	close(fd);
	const char *parts[PART_COUNT];
	for (size_t i = 0, at = 0; i < PART_COUNT; i++) {
		if (!bytes || at + strlen(bytes + at) >= length)
			return false;
		parts[i] = bytes + at;
		at += strlen(parts[i]) + 1;
	}
	*story = (struct story){ json_loads(parts[PART_FACTS], 0, NULL), parts[PART_REQUEST],
		parts[PART_SCRIPT] };
	return true;
}
