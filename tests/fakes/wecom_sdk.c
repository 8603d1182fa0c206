/* Stands in for libWeWorkFinanceSdk_C.so. It has the same functions, and asks wecom_archive.py what each returns. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct { char *text; } Slice;

/* The answer's body is the return code, a space and the text. No answer at all is a crash. */
static int ask(const char *name, const char *first, const char *second, Slice *out) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    address.sin_port = htons(atoi(getenv("FAKE_ARCHIVE_PORT")));
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address)) return close(fd), 10001;
    dprintf(fd, "POST /%s HTTP/1.0\r\nContent-Length: %zu\r\n\r\n%s\n%s", name, strlen(first) + strlen(second) + 1, first, second);
    FILE *stream = fdopen(fd, "r");
    char *answer = NULL, *text;
    size_t size = 0;
    if (getdelim(&answer, &size, 0, stream) <= 0) raise(SIGKILL);
    fclose(stream);
    int code = strtol(strstr(answer, "\r\n\r\n") + 4, &text, 10);
    if (out) out->text = strdup(text + 1);
    free(answer);
    return code;
}

void *NewSdk(void) { return malloc(1); }
Slice *NewSlice(void) { return calloc(1, sizeof(Slice)); }
void FreeSlice(Slice *slice) { free(slice->text); free(slice); }
char *GetContentFromSlice(Slice *slice) { return slice->text; }

int Init(void *sdk, const char *corp_id, const char *secret) {
    printf("init %s\n", secret);
    fprintf(stderr, "init %s\n", secret);
    fflush(stdout);
    return ask("Init", corp_id, secret, NULL);
}

int GetChatData(void *sdk, unsigned long long seq, unsigned limit, const char *proxy, const char *password, int timeout, Slice *out) {
    char after[24], most[24];
    sprintf(after, "%llu", seq);
    sprintf(most, "%u", limit);
    return ask("GetChatData", after, most, out);
}

int DecryptData(const char *key, const char *message, Slice *out) { return ask("DecryptData", message, key, out); }
