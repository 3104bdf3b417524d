/* The documented interface of the ThermoGroup SDK, with one camera at 192.0.2.7. It opens no socket. */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef uint32_t u;
typedef void (*Callback)(u, int32_t, u, u, u, void *);
typedef struct { u fpa_w, fpa_h, bmp_w, bmp_h, bar_w, bar_h; } OutputPara;
typedef struct { u fpa_w, fpa_h, pad[2]; char name[32], type[8]; u max_fps, cur_fps, video_w, video_h; } CamInfo;
typedef struct { char name[32]; u version, camera_ip, controller_ip; uint8_t mac[6], pad[2]; u spare[2]; } Terminal;

enum { W = 384, H = 288, IP = 192 + (2 << 16) + (7 << 24) };
char calls[4096];
volatile int plugged = 1;
static volatile int running, frame;
static pthread_t thread;
static Callback callback;

static int note(const char *name) { strncat(calls, name, sizeof calls - strlen(calls) - 1); return 1; }
static void *stream(void *unused) {
    for (; running; usleep(20000))
        if (plugged) { frame++; callback(1, 30000, 100, 0, 2, 0); }
    return 0;
}

int MAG_NewChannel(u ch) { return note("New "); }
void MAG_DelChannel(u ch) { note("Del "); }
int MAG_Initialize(u ch, void *window) { return note("Init ") && !window; }
void MAG_Free(u ch) { note("Free "); }
int MAG_EnumCameras(void) { return note("Enum "); }
u MAG_GetTerminalList(Terminal *list, u size) {
    if (size % sizeof *list) return 0;
    *list = (Terminal){"MAG32", 1, IP};
    return 1;
}
int MAG_LinkCamera(u ch, u ip, u timeout) { return note("Link ") && ip == IP && plugged; }
int MAG_IsLinked(u ch) { return plugged; }
void MAG_DisLinkCamera(u ch) { note("DisLink "); }
void MAG_GetCamInfo(u ch, CamInfo *info, u size) { if (size == sizeof *info) *info = (CamInfo){W, H}; }
int MAG_StartProcessImage(u ch, const OutputPara *out, Callback given, u kind, void *user) {
    if (kind != 2 || out->bmp_w < W || out->bmp_h < H || user) return 0;
    callback = given, running = 1;
    return note("Start ") && !pthread_create(&thread, 0, stream, 0);
}
void MAG_StopProcessImage(u ch) { running = 0; pthread_join(thread, 0); note("Stop "); }
int MAG_TriggerFFC(u ch) { return note("FFC "); }
/* -20 C on the bottom row, which comes first, and 1 C more on each row above. Unlocked, so only in the callback. */
int MAG_GetTemperatureData(u ch, int32_t *out, u size, int fix) {
    if (size != W * H * 4 || !pthread_equal(pthread_self(), thread)) return 0;
    for (int i = 0; i < W * H; i++) out[i] = -20000 + 1000 * (i / W);
    out[W + 5] = 100 * frame;
    return 1;
}
