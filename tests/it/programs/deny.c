// deny (namespaces|mounts|landlock|seccomp) COMMAND...
//
// Runs a command as if on a host that lacks something. `namespaces` refuses to make them, as a
// default container does. `mounts` lets them be made and refuses a later step, as Ubuntu 24.04 does.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAMESPACES \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define DENY(call, error) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (call), 0, 1), FAIL(error)
#define FILTER(name) {#name, {sizeof name / sizeof *name, name}}
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static struct sock_filter namespaces[] = {
    LOAD(nr),
    DENY(SYS_unshare, EPERM),
    DENY(SYS_setns, EPERM),
    DENY(SYS_clone3, ENOSYS),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
    LOAD(args[0]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, NAMESPACES, 0, 1),
    FAIL(EPERM),
    ALLOW,
};

static struct sock_filter mounts[] = {
    LOAD(nr),
    DENY(SYS_mount, EACCES),
    DENY(SYS_pivot_root, EACCES),
    DENY(SYS_chroot, EPERM),
    ALLOW,
};

static struct sock_filter landlock[] = {LOAD(nr), DENY(SYS_landlock_create_ruleset, ENOSYS), ALLOW};

static struct sock_filter seccomp[] = {LOAD(nr), DENY(SYS_seccomp, ENOSYS), ALLOW};

static struct {
    const char *name;
    struct sock_fprog program;
} filters[] = {FILTER(namespaces), FILTER(mounts), FILTER(landlock), FILTER(seccomp)};

int main(int argc, char **argv) {
    struct sock_fprog *filter = NULL;
    for (size_t i = 0; argc > 2 && i < sizeof filters / sizeof *filters; i++)
        if (!strcmp(argv[1], filters[i].name)) filter = &filters[i].program;
    if (!filter) {
        fputs("usage: deny (namespaces|mounts|landlock|seccomp) COMMAND...\n", stderr);
        return 2;
    }
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter)) {
        perror("deny: cannot install the filter");
        return 2;
    }
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
