// consume ACTION [AMOUNT]
//
// Uses a stated amount of one resource, or ends in a stated way, and prints `ok` if it gets to the
// end. With no arguments, it reads the same words from standard input. The amount is capped, and an
// alarm ends every process within 20 seconds, so it is harmless with no sandbox at all.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)
#define LIFETIME 20

static char action[64], block[1 << 16];
static long amount;

static int is(const char *name) { return !strcmp(action, name); }

static long capped(long most) { return amount < most ? amount : most; }

static void need(int succeeded) {
    if (succeeded) return;
    perror(action);
    exit(1);
}

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void *spin(void *unused) {
    while (cpu_ms() < amount)
        for (volatile int i = 0; i < 20000; i++) {}
    return unused;
}

static void *idle(void *unused) {
    sleep(LIFETIME);
    return unused;
}

static char *map(long bytes, int protection, int sharing) {
    char *memory = mmap(NULL, bytes, protection, sharing | MAP_ANONYMOUS, -1, 0);
    need(memory != MAP_FAILED);
    return memory;
}

static void touch(long bytes) { memset(map(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE), 1, bytes); }

static void *touch_share(void *unused) {
    touch(capped(1024) * MIB / 32);
    return unused;
}

static void *touch_and_idle(void *unused) {
    usleep(20000);
    touch(capped(1024) * MIB);
    return idle(unused);
}

static void threads(long count, void *(*body)(void *), int join) {
    pthread_t started[512];
    for (long i = 0; i < count; i++) need(!pthread_create(&started[i], NULL, body, NULL));
    for (long i = 0; join && i < count; i++) pthread_join(started[i], NULL);
}

static long recurse(long kib) {
    volatile char frame[1000];
    frame[0] = 1;
    return kib ? recurse(kib - 1) + frame[0] : 0;
}

static void fill(int fd, long mib) {
    for (long left = mib * MIB; left > 0; left -= sizeof block)
        need(write(fd, block, sizeof block) > 0);
}

static int create(long serial) {
    char name[32];
    snprintf(name, sizeof name, "file%ld", serial);
    return open(name, O_RDWR | O_CREAT, 0600);
}

static void children(long count, long mib_each) {
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        need(child >= 0);
        if (child) continue;
        alarm(LIFETIME);
        if (mib_each) touch(mib_each * MIB);
        idle(NULL);
        _exit(0);
    }
}

// AMOUNT is in milliseconds.
static int use_time(void) {
    if (is("spin")) spin(NULL);
    else if (is("spin-threads")) threads(32, spin, 1);
    else if (is("sleep")) usleep(amount * 1000);
    else return 0;
    fprintf(stderr, "%.1f ms\n", cpu_ms());
    return 1;
}

// AMOUNT is in MiB.
static int use_memory(void) {
    long mib = capped(1024);
    if (is("touch")) touch(mib * MIB);
    else if (is("touch-threads")) threads(32, touch_share, 1);
    else if (is("touch-without-main")) threads(1, touch_and_idle, 0), pthread_exit(NULL);
    else if (is("touch-children")) children(mib / 16, 16), sleep(2);
    else if (is("recurse")) recurse(mib * 1024), threads(4, idle, 0);
    else if (is("reserve")) map(capped(1 << 14) * MIB, PROT_NONE, MAP_PRIVATE), touch(MIB);
    else if (is("hoard-shared")) {
        for (long i = 0; i < mib; i++)
            madvise(memset(map(MIB, PROT_WRITE, MAP_SHARED), 1, MIB), MIB, MADV_DONTNEED);
    } else if (is("hoard-sockets")) {
        for (long held = 0, sent; held < mib * MIB;) {
            int pair[2];
            need(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
            while ((sent = write(pair[0], block, sizeof block)) > 0) held += sent;
        }
    } else return 0;
    return 1;
}

// AMOUNT is in MiB.
static int use_output(void) {
    long mib = capped(1024);
    if (is("stdout")) fill(1, mib);
    else if (is("stderr")) fill(2, mib);
    else if (is("file")) fill(create(0), mib);
    else if (is("files")) {
        for (long i = 0, fd; i < mib; i++) fill(fd = create(i), 1), close(fd);
    } else if (is("deleted-files")) {
        for (long i = 0, fd; i < mib / 8; i++) fd = create(0), unlink("file0"), fill(fd, 8);
        sleep(2);
    } else return 0;
    return 1;
}

// AMOUNT is a count.
static int use_many(void) {
    if (is("threads")) threads(capped(512), idle, 0);
    else if (is("orphans")) children(capped(256), 0);
    else if (is("children")) children(capped(256), 0), sleep(2);
    else if (is("empty-files")) {
        for (long i = 0; i < capped(100000); i++) need(!close(create(i)));
    } else if (is("nest")) {
        for (long i = 0; i < capped(20000); i++) need(!mkdir("d", 0700) && !chdir("d"));
    } else if (is("lock-out")) {
        mkdir("closed", 0), mkdir("open", 0700), open("open/file", O_CREAT, 0);
        chmod("open", 0), chmod(".", 0);
    } else return 0;
    return 1;
}

// AMOUNT is an exit code or a signal.
static int end(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = amount};
    struct itimerspec soon = {.it_value.tv_nsec = 1000000};
    if (is("exit")) exit(amount);
    else if (is("abort")) abort();
    else if (is("raise")) raise(amount);
    else if (is("kill-self")) kill(getpid(), amount);
    else if (is("kill-own-group")) need(getpgrp() == getpid()), kill(0, amount);
    else if (is("kill-by-timer")) {
        need(!timer_create(CLOCK_MONOTONIC, &event, &timer) && !timer_settime(timer, 0, &soon, NULL));
        idle(NULL);
    } else return 0;
    return 1;
}

int main(int argc, char **argv) {
    alarm(LIFETIME);
    if (argc > 1) snprintf(action, sizeof action, "%s", argv[1]);
    if (argc > 2) amount = atol(argv[2]);
    if (argc < 2 && scanf("%63s %ld", action, &amount) < 1) return 2;
    if (use_time() || use_memory() || use_output() || use_many() || end()) return puts("ok") < 0;
    fprintf(stderr, "consume: no action `%s`\n", action);
    return 2;
}
