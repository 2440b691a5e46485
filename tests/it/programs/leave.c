// leave KIND NAME [TARGET]
//
// Leaves something odd where an output file is expected: a `link` to TARGET, a `pipe`, a `folder`,
// or an `unreadable` file that holds TARGET. With no arguments, it reads the same words from
// standard input.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char kind[64], name[256], target[4096];
    if (argc > 1) snprintf(kind, sizeof kind, "%s", argv[1]);
    if (argc > 2) snprintf(name, sizeof name, "%s", argv[2]);
    if (argc > 3) snprintf(target, sizeof target, "%s", argv[3]);
    if (argc < 2 && scanf("%63s %255s %4095s", kind, name, target) < 2) return 2;
    if (!strcmp(kind, "link")) return symlink(target, name) != 0;
    if (!strcmp(kind, "pipe")) return mkfifo(name, 0600) != 0;
    if (!strcmp(kind, "folder")) return mkdir(name, 0700) != 0;
    if (!strcmp(kind, "unreadable"))
        return dprintf(open(name, O_WRONLY | O_CREAT | O_EXCL, 0), "%s\n", target) < 0;
    return 2;
}
