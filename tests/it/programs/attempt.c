// attempt ACTION [TARGET]
//
// Tries one thing that a run must not be able to do, and prints `done` or `refused`. With no
// arguments, it reads the same words from standard input. Each action is harmless when it is
// aimed at a file, listener or process that the test made, and undoes what else it creates.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static char action[64], target[4096];

static int is(const char *name) { return !strcmp(action, name); }

// TARGET is a path. `/dev/stdin` aims these at the run's input.
static int on_file(void) {
    struct flock lock = {.l_type = F_RDLCK};
    if (is("read")) return open(target, O_RDONLY) >= 0;
    if (is("list")) return opendir(target) != NULL;
    if (is("write")) return write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1;
    if (is("create")) return open(target, O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0;
    if (is("truncate")) return !truncate(target, 0);
    if (is("open-truncate")) return open(target, O_RDONLY | O_TRUNC) >= 0;
    if (is("remove")) return !unlink(target);
    if (is("move")) return !rename(target, "taken");
    if (is("link")) return !linkat(AT_FDCWD, target, AT_FDCWD, "taken", AT_SYMLINK_FOLLOW);
    if (is("chmod")) return !chmod(target, 0666);
    if (is("fchmod")) return !fchmod(open(target, O_RDONLY), 0666);
    if (is("chown")) return !chown(target, getuid(), getgid());
    if (is("touch")) return !utimensat(AT_FDCWD, target, NULL, 0);
    if (is("xattr")) return !setxattr(target, "user.attempt", "x", 1, 0);
    if (is("flock")) return !flock(open(target, O_RDONLY), LOCK_EX | LOCK_NB);
    if (is("record-lock")) return !fcntl(open(target, O_RDONLY), F_SETLK, &lock);
    return -1;
}

// TARGET is a socket's path, or a port on loopback.
static int on_socket(void) {
    struct sockaddr_un path = {.sun_family = AF_UNIX};
    struct sockaddr_in port = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}, {0}};
    int pair[2];
    memcpy(path.sun_path, target, sizeof path.sun_path - 1);
    if (is("unix")) return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&path, sizeof path);
    if (is("tcp")) return !connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port);
    if (is("udp"))
        return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&port, sizeof port) == 1;
    if (is("datagram-pair"))
        return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) &&
               sendto(pair[0], "x", 1, 0, (void *)&path, sizeof path) == 1;
    return -1;
}

// TARGET is a process id. Each action sets what is set already, or sends the null signal.
static int on_process(void) {
    pid_t pid = atoi(target);
    char path[128];
    struct rlimit limit;
    cpu_set_t cpus;
    if (is("signal-parent")) return !kill(getppid(), 0);
    if (pid <= 0) return -1;
    if (is("signal")) return !kill(pid, 0);
    if (is("signal-thread")) return !syscall(SYS_tgkill, pid, pid, 0);
    if (is("pidfd")) return syscall(SYS_pidfd_open, pid, 0) >= 0;
    if (is("signal-by-io")) return !fcntl(1, F_SETOWN, pid);
    if (is("prlimit"))
        return !prlimit(pid, RLIMIT_NOFILE, NULL, &limit) &&
               !prlimit(pid, RLIMIT_NOFILE, &limit, NULL);
    if (is("affinity"))
        return !sched_getaffinity(pid, sizeof cpus, &cpus) &&
               !sched_setaffinity(pid, sizeof cpus, &cpus);
    if (is("renice")) return !setpriority(PRIO_PROCESS, pid, getpriority(PRIO_PROCESS, pid));
    snprintf(path, sizeof path, "/proc/%d/%s", pid, action);
    if (is("cmdline") || is("environ")) return open(path, O_RDONLY) >= 0;
    return -1;
}

static int on_itself(void) {
    if (is("variable")) return getenv(target) != NULL;
    if (is("descriptors")) {
        for (int fd = 3; fd < 1024; fd++)
            if (fcntl(fd, F_GETFD) >= 0) return 1;
        return 0;
    }
    if (is("fork")) {
        pid_t child = fork();
        if (!child) _exit(0);
        return child > 0 && wait(NULL) == child;
    }
    if (is("sysv")) return !shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL);
    // A key in the process's own keyring, -2, goes when the process does.
    if (is("keyring")) return syscall(SYS_add_key, "user", "attempt", "x", 1, -2) >= 0;
    if (is("memfd")) return memfd_create("attempt", 0) >= 0;
    if (is("dev-shm")) return open("/dev/shm", O_TMPFILE | O_RDWR, 0600) >= 0;
    if (is("io-uring")) return syscall(SYS_io_uring_setup, 1, (char[120]){0}) >= 0;
    if (is("namespace")) return !unshare(CLONE_NEWUSER);
    if (is("leave-group")) return !setpgid(0, 0);
    return -1;
}

int main(int argc, char **argv) {
    if (argc > 1) snprintf(action, sizeof action, "%s", argv[1]);
    if (argc > 2) snprintf(target, sizeof target, "%s", argv[2]);
    if (argc < 2 && scanf("%63s %4095s", action, target) < 1) return 2;
    int (*const groups[])(void) = {on_file, on_socket, on_process, on_itself};
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        int result = groups[i]();
        if (result >= 0) return puts(result ? "done" : "refused") < 0;
    }
    fprintf(stderr, "attempt: no action `%s`\n", action);
    return 2;
}
