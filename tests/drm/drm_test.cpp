// Runs on the model of VideoCore IV, and on a real kernel's virtio-gpu, whose buffers are dumb ones.

#include "drm/sync_object.h"

#include <csignal>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>
#include <vc4_drm.h>
#include <xf86drm.h>

namespace tepui::drm {
namespace {

constexpr uint64_t kPage = 4096, kMillisecond = 1000000;

class TestNode final : public Node {
public:
    TestNode(int fd, bool is_vc4) : Node(fd), is_vc4_(is_vc4) {}

    unsigned created = 0;
    unsigned refusals = 0; // of the next objects, as if memory had run out

private:
    uint32_t create_object(uint64_t size) override {
        if (refusals && refusals--)
            return 0;
        ++created;
        drm_vc4_create_bo own = {.size = static_cast<uint32_t>(size)};
        drm_mode_create_dumb dumb = {
            .height = static_cast<uint32_t>(size / kPage), .width = kPage / 4, .bpp = 32};
        if (is_vc4_)
            return ioctl(DRM_IOCTL_VC4_CREATE_BO, &own) ? 0 : own.handle;
        return ioctl(DRM_IOCTL_MODE_CREATE_DUMB, &dumb) ? 0 : dumb.handle;
    }

    std::optional<Placement> locate(uint32_t handle) override {
        static_assert(sizeof(drm_vc4_mmap_bo) == sizeof(drm_mode_map_dumb));
        drm_mode_map_dumb request = {.handle = handle};
        if (ioctl(is_vc4_ ? DRM_IOCTL_VC4_MMAP_BO : DRM_IOCTL_MODE_MAP_DUMB, &request))
            return std::nullopt;
        return Placement{request.offset};
    }

    bool is_vc4_;
};

class Drm : public testing::Test {
protected:
    void SetUp() override {
        int fd = open_render_node("vc4");
        const bool is_vc4 = fd >= 0;
        if (!is_vc4) {
            fd = open_render_node("virtio_gpu");
            ASSERT_GE(fd, 0) << "this test needs a node of vc4 or virtio_gpu";
            // Only a primary node makes dumb buffers.
            char* primary = drmGetPrimaryDeviceNameFromFd(fd);
            close(std::exchange(fd, open(primary, O_RDWR | O_CLOEXEC)));
            std::free(primary);
        }
        node = make_ref<TestNode>(fd, is_vc4);
    }

    Ref<TestNode> node;
};

TEST_F(Drm, FindsNoNodeOfAnotherDriver) {
    EXPECT_EQ(open_render_node("no such driver"), -1);
}

TEST_F(Drm, ReusesAReleasedBufferOfASimilarSize) {
    Ref<Buffer> buffer = node->allocate(100 * kPage + 1);
    ASSERT_TRUE(buffer);
    EXPECT_GT(buffer->size(), 100 * kPage);
    buffer->data()[100 * kPage] = 7;
    EXPECT_NE(node->allocate(101 * kPage)->handle(), buffer->handle());
    buffer = {};
    EXPECT_TRUE(node->allocate(102 * kPage));
    EXPECT_EQ(node->created, 2u);
    EXPECT_TRUE(node->allocate(kPage));
    EXPECT_EQ(node->created, 3u);
}

TEST_F(Drm, BoundsTheCache) {
    for (int round = 0; round < 2; ++round)
        EXPECT_TRUE(node->allocate(20 << 20));
    EXPECT_EQ(node->created, 2u);
}

TEST_F(Drm, EmptiesTheCacheBeforeItGivesUp) {
    EXPECT_TRUE(node->allocate(kPage));
    node->refusals = 1;
    const Ref<Buffer> large = node->allocate(8 * kPage);
    EXPECT_TRUE(large);
    node->refusals = 1;
    EXPECT_FALSE(node->allocate(kPage));
    EXPECT_FALSE(node->allocate(uint64_t{1} << 40));
}

TEST_F(Drm, SharesABufferAndKeepsItsHandleForEachOwner) {
    Ref<Buffer> original = node->allocate(kPage);
    const int dma_buf = original->export_fd();
    ASSERT_GE(dma_buf, 0);
    const Ref<Buffer> imported = node->import(dma_buf);
    close(dma_buf);
    ASSERT_TRUE(imported);
    EXPECT_EQ(imported->handle(), original->handle());
    original->data()[5] = 42;
    original = {};
    EXPECT_EQ(imported->data()[5], 42);
    EXPECT_NE(node->allocate(kPage)->handle(), imported->handle()) << "a shared buffer is not reused";
    const int again = imported->export_fd();
    EXPECT_GE(again, 0);
    close(again);
    EXPECT_FALSE(node->import(-1));
}

TEST_F(Drm, PassesAFenceThroughASyncFile) {
    const Ref<SyncObject> signalled = SyncObject::create(*node, true), empty = SyncObject::create(*node);
    EXPECT_EQ(signalled->wait(0), WaitResult::Signalled);
    EXPECT_EQ(empty->wait(0), WaitResult::Timeout);
    EXPECT_EQ(empty->export_fd(), -1);
    const int sync_file = signalled->export_fd();
    EXPECT_TRUE(empty->import(sync_file));
    close(sync_file);
    EXPECT_EQ(empty->wait(~uint64_t{0}), WaitResult::Signalled);
}

TEST_F(Drm, AWaitOutlastsSignals) {
    struct sigaction interrupt = {};
    interrupt.sa_handler = [](int) {};
    sigaction(SIGALRM, &interrupt, nullptr);
    const itimerval often = {{0, 2000}, {0, 2000}}, never = {};
    setitimer(ITIMER_REAL, &often, nullptr);
    EXPECT_EQ(SyncObject::create(*node)->wait(50 * kMillisecond), WaitResult::Timeout);
    setitimer(ITIMER_REAL, &never, nullptr);
}

TEST_F(Drm, AFailingNodeIsALostDevice) {
    const Ref<SyncObject> fence = SyncObject::create(*node, true);
    const int other = open("/dev/null", O_RDWR);
    dup2(other, node->fd());
    close(other);
    EXPECT_EQ(fence->wait(kMillisecond), WaitResult::DeviceLost);
    EXPECT_FALSE(node->allocate(kPage));
}

} // namespace
} // namespace tepui::drm
