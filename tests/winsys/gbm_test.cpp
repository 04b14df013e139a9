#include "winsys/egl_window.h"

#include <fcntl.h>
#include <gbm.h>
#include <unistd.h>

namespace {

// It needs a DRM node, so it runs on a model.
class GpuGbm : public testing::Test {
protected:
    void SetUp() override {
        if (!is_on_gpu())
            GTEST_SKIP();
        node_ = open("/dev/dri/renderD128", O_RDWR);
        device_ = gbm_create_device(node_);
        ASSERT_TRUE(device_);
        ASSERT_STREQ(gbm_device_get_backend_name(device_), "tepui");
    }

    void TearDown() override {
        if (device_) {
            gbm_device_destroy(device_);
            close(node_);
        }
    }

    static uint32_t pixel(gbm_bo* buffer, uint32_t x, uint32_t y) {
        uint32_t pitch = 0;
        void* token = nullptr;
        const uint32_t value =
            *static_cast<uint32_t*>(gbm_bo_map(buffer, x, y, 1, 1, GBM_BO_TRANSFER_READ, &pitch, &token));
        gbm_bo_unmap(buffer, token);
        return value & 0xffffff;
    }

    int node_ = -1;
    gbm_device* device_ = nullptr;
};

TEST_F(GpuGbm, LockedBuffersKeepTheirFrames) {
    gbm_surface* window = gbm_surface_create(device_, 40, 30, GBM_FORMAT_XRGB8888, GBM_BO_USE_RENDERING);
    const EglSurface egl(EGL_PLATFORM_GBM_KHR, device_, window);
    EXPECT_FALSE(gbm_surface_lock_front_buffer(window));
    std::vector<gbm_bo*> locked;
    while (gbm_surface_has_free_buffers(window)) {
        egl.show(locked.size() + 1);
        locked.push_back(gbm_surface_lock_front_buffer(window));
        ASSERT_TRUE(locked.back());
    }
    for (uint32_t index = 0; index < locked.size(); ++index) {
        EXPECT_EQ(pixel(locked[index], 39, 0), index + 1);
        EXPECT_EQ(pixel(locked[index], 0, 29), 0xffffffu);
    }
    gbm_surface_release_buffer(window, locked[1]);
    EXPECT_EQ(egl.query(EGL_BUFFER_AGE_EXT), 3);
    gbm_surface_destroy(window);
    egl.show(0);
}

TEST_F(GpuGbm, AnExportedTextureIsImportedAsABuffer) {
    gbm_surface* window = gbm_surface_create(device_, 8, 8, GBM_FORMAT_XRGB8888, GBM_BO_USE_RENDERING);
    const EglSurface egl(EGL_PLATFORM_GBM_KHR, device_, window);
    const uint32_t texels[] = {0x010203, 0x040506};
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    const EGLImage image = eglCreateImage(egl.display, eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                                          reinterpret_cast<EGLClientBuffer>(1), nullptr);
    int fd = -1, pitch = 0;
    ASSERT_TRUE(reinterpret_cast<PFNEGLEXPORTDMABUFIMAGEMESAPROC>(
        eglGetProcAddress("eglExportDMABUFImageMESA"))(egl.display, image, &fd, &pitch, nullptr));
    gbm_import_fd_data source = {fd, 1, 2, static_cast<uint32_t>(pitch), GBM_FORMAT_ABGR8888};
    gbm_bo* buffer = gbm_bo_import(device_, GBM_BO_IMPORT_FD, &source, 0);
    ASSERT_TRUE(buffer);
    EXPECT_EQ(pixel(buffer, 0, 1), texels[1]);
    source.height = 1 << 20;
    EXPECT_FALSE(gbm_bo_import(device_, GBM_BO_IMPORT_FD, &source, 0));
    gbm_bo_destroy(buffer);
    gbm_surface_destroy(window);
    close(fd);
}

} // namespace
