#include "store/refusals.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

enum { FULL_BYTES = 256 * KIB_BYTES };

static const char *const names[] = { "refusals", "refusals.old" };

void refusals_add(struct arena *a, const struct store *store)
{
	const char *path = path_join(a, store->state_dir, names[0]);
	if (!directory_make(a, store->state_dir, S_IRWXU) ||
	    !store_check(a, store, &(struct diags){ .arena = a }))
		return;
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
	    S_IRUSR | S_IWUSR);
	if (fd < 0)
		return;
	dprintf(fd, "%" PRId64 "\n", (int64_t)time(NULL));
	if (lseek(fd, 0, SEEK_END) > FULL_BYTES)
		rename(path, path_join(a, store->state_dir, names[1]));
	close(fd);
}

int64_t refusals_count(struct arena *a, const struct store *store, int64_t since_epoch_s)
{
	int64_t count = 0;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *text = file_read_owned(
		    a, path_join(a, store->state_dir, names[i]), store->owner, MIB_BYTES);
		struct strings lines = strings_split(a, text ? text : "", "\n");
		int64_t epoch_s;
		FOR_EACH (line, &lines)
			count += parse_integer(*line, &epoch_s) && epoch_s >= since_epoch_s;
	}
	return count;
}
