// linger
//
// Lets a test act while a run is going on. It leaves the file `mine` in its folder, takes the name
// `lingering`, and waits for at most a minute. On SIGUSR1 it prints `ok`. On SIGUSR2 it first spins
// until it has used as many milliseconds as its input says, up to 10,000.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    sigset_t awaited;
    int signal, ms;
    alarm(60);
    if (scanf("%d", &ms) != 1 || ms > 10000 || creat("mine", 0644) < 0) return 2;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    sigaddset(&awaited, SIGUSR2);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    prctl(PR_SET_NAME, "lingering");
    sigwait(&awaited, &signal);
    while (signal == SIGUSR2 && clock() < ms * (CLOCKS_PER_SEC / 1000)) {}
    return puts("ok") < 0;
}
