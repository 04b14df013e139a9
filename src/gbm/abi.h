#pragma once

#include <gbm.h>

// The layouts that libgbm and its backends share, in version 1. Distributions do not all ship its header.

struct gbm_device {
    void* marker; // by which libglvnd knows a GBM device
    const void* backend;
    uint32_t version;
    int fd;
    const char* name;

    void (*destroy)(gbm_device*);
    int (*supports_format)(gbm_device*, uint32_t format, uint32_t usage);
    int (*count_planes)(gbm_device*, uint32_t format, uint64_t modifier);

    gbm_bo* (*create_buffer)(gbm_device*, uint32_t width, uint32_t height, uint32_t format, uint32_t usage,
                             const uint64_t* modifiers, unsigned modifier_count);
    gbm_bo* (*import_buffer)(gbm_device*, uint32_t type, void* source, uint32_t usage);
    void* (*map)(gbm_bo*, uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t access,
                 uint32_t* pitch, void** token);
    void (*unmap)(gbm_bo*, void* token);
    int (*write)(gbm_bo*, const void* bytes, size_t size);
    int (*export_fd)(gbm_bo*);
    int (*plane_count)(gbm_bo*);
    gbm_bo_handle (*plane_handle)(gbm_bo*, int plane);
    int (*plane_fd)(gbm_bo*, int plane);
    uint32_t (*plane_pitch)(gbm_bo*, int plane);
    uint32_t (*plane_offset)(gbm_bo*, int plane);
    uint64_t (*modifier)(gbm_bo*);
    void (*destroy_buffer)(gbm_bo*);

    gbm_surface* (*create_surface)(gbm_device*, uint32_t width, uint32_t height, uint32_t format,
                                   uint32_t usage, const uint64_t* modifiers, unsigned modifier_count);
    gbm_bo* (*lock_front_buffer)(gbm_surface*);
    void (*release_buffer)(gbm_surface*, gbm_bo*);
    int (*has_free_buffers)(gbm_surface*);
    void (*destroy_surface)(gbm_surface*);
};

struct gbm_bo {
    gbm_device* device;
    uint32_t width;
    uint32_t height;
    uint32_t pitch;
    uint32_t format;
    gbm_bo_handle handle;
    void* user_data;
    void (*destroy_user_data)(gbm_bo*, void*);
};

struct gbm_surface {
    gbm_device* device;
    uint32_t width;
    uint32_t height;
    uint32_t format;
    uint32_t usage;
    uint64_t* modifiers;
    unsigned modifier_count;
};

struct gbm_backend {
    uint32_t version;
    const char* name;
    gbm_device* (*create_device)(int fd, uint32_t version);
};

extern "C" const gbm_backend* gbmint_get_backend(const void* core);
