/*
 * Makes the disk of one process fail on request, through LD_PRELOAD. FaultyDisk.java compiles and controls it.
 *
 * FAULTY_DISK_STORE names the folder that is affected. FAULTY_DISK_CONTROL names a file that holds a struct control,
 * which the process and the test both map.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

/* The order of the first three is that of FaultyDisk.Area. */
enum area { RAFT_LOG, COMMIT_LOG, OTHER_FILES, AREAS };

struct control {
    int32_t fsync_fails; /* a bit for each area */
    int32_t is_full;     /* the same */
    int32_t failed_fsyncs[AREAS];
    int32_t failed_writes[AREAS];
};

static struct control no_faults;
static volatile struct control *control = &no_faults;
static const char *store;

/* Declares "real" as the C library's own function. */
#define REAL(name) \
    static __typeof__(name) *real; \
    if (!real) real = dlsym(RTLD_NEXT, #name)

__attribute__((constructor)) static void map_control(void) {
    const char *path = getenv("FAULTY_DISK_CONTROL");
    int fd = path ? open(path, O_RDWR) : -1;
    store = getenv("FAULTY_DISK_STORE");
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (!store || control == MAP_FAILED) {
        abort();
    }
    close(fd);
}

static bool is_in(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* Returns the path's area if its bit is set in "areas", or else -1. */
static int area_of_path(const char *path, int areas) {
    if (!is_in(path, store)) {
        return -1;
    }
    const char *inner = path + strlen(store);
    int area = is_in(inner, "/keel/raft/log") ? RAFT_LOG : is_in(inner, "/commitlog") ? COMMIT_LOG : OTHER_FILES;
    return areas & (1 << area) ? area : -1;
}

static int area_of_file(int fd, int areas) {
    if (areas == 0) {
        return -1;
    }
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) < 0 ? -1 : area_of_path(path, areas);
}

static bool fsync_fails(int fd) {
    int area = area_of_file(fd, control->fsync_fails);
    if (area < 0) {
        return false;
    }
    __atomic_add_fetch(&control->failed_fsyncs[area], 1, __ATOMIC_SEQ_CST);
    errno = EIO;
    return true;
}

/* A full disk still takes a write to blocks that the file already has. A position of -1 is the current one. */
static bool needs_new_blocks(int fd, off64_t position, size_t bytes) {
    struct stat64 file;
    if (bytes == 0 || fstat64(fd, &file) != 0) {
        return false;
    }
    off64_t current = lseek64(fd, 0, SEEK_CUR);
    off64_t start = fcntl(fd, F_GETFL) & O_APPEND ? file.st_size : position < 0 ? current : position;
    off64_t hole = start < file.st_size ? lseek64(fd, start, SEEK_HOLE) : file.st_size;
    lseek64(fd, current, SEEK_SET);
    return start + (off64_t) bytes > (hole + file.st_blksize - 1) / file.st_blksize * file.st_blksize;
}

static bool write_fails(int fd, off64_t position, size_t bytes) {
    int area = area_of_file(fd, control->is_full);
    if (area < 0 || !needs_new_blocks(fd, position, bytes)) {
        return false;
    }
    __atomic_add_fetch(&control->failed_writes[area], 1, __ATOMIC_SEQ_CST);
    errno = ENOSPC;
    return true;
}

int fsync(int fd) {
    REAL(fsync);
    return fsync_fails(fd) ? -1 : real(fd);
}

int fdatasync(int fd) {
    REAL(fdatasync);
    return fsync_fails(fd) ? -1 : real(fd);
}

ssize_t write(int fd, const void *data, size_t bytes) {
    REAL(write);
    return write_fails(fd, -1, bytes) ? -1 : real(fd, data, bytes);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
    REAL(writev);
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        bytes += parts[i].iov_len;
    }
    return write_fails(fd, -1, bytes) ? -1 : real(fd, parts, count);
}

/* Java 17 calls the names with 64, and later versions may call those without. */
ssize_t pwrite(int fd, const void *data, size_t bytes, off_t position) {
    return pwrite64(fd, data, bytes, position);
}

ssize_t pwrite64(int fd, const void *data, size_t bytes, off64_t position) {
    REAL(pwrite64);
    return write_fails(fd, position, bytes) ? -1 : real(fd, data, bytes, position);
}

#define REPORT_SPACE(name) \
    int name(const char *path, struct name *space) { \
        REAL(name); \
        int result = real(path, space); \
        if (result == 0 && control->is_full && area_of_path(path, control->is_full) >= 0) { \
            space->f_bfree = space->f_bavail = 0; \
        } \
        return result; \
    }

REPORT_SPACE(statvfs)
REPORT_SPACE(statvfs64)
