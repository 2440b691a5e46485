// deny_namespaces (create|later) COMMAND...
//
// Runs a command as if on a host that denies namespaces. `create` refuses to make them, as a
// default container does. `later` lets them be made and refuses every mount, as Ubuntu 24.04 does.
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
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static struct sock_filter create[] = {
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

static struct sock_filter later[] = {
    LOAD(nr),
    DENY(SYS_mount, EACCES),
    DENY(SYS_pivot_root, EACCES),
    DENY(SYS_chroot, EPERM),
    ALLOW,
};

int main(int argc, char **argv) {
    struct sock_fprog filter;
    if (argc > 2 && !strcmp(argv[1], "create")) {
        filter = (struct sock_fprog){sizeof create / sizeof *create, create};
    } else if (argc > 2 && !strcmp(argv[1], "later")) {
        filter = (struct sock_fprog){sizeof later / sizeof *later, later};
    } else {
        fputs("usage: deny_namespaces (create|later) COMMAND...\n", stderr);
        return 2;
    }
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
        perror("deny_namespaces: cannot install the filter");
        return 2;
    }
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
