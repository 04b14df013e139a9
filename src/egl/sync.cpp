#include "egl/display.h"
#include "gl_winsys/attribute_list.h"
#include "winsys/deadline.h"
#include "winsys/sync_file.h"

#include <condition_variable>

namespace tepui::egl {

namespace {

// A point in a context's commands, or else a sync file of the application's.
class Fence final : public Sync {
public:
    Fence(EGLenum fence_type, Ref<gl::Fence> point)
        : Sync(fence_type, EGL_SYNC_PRIOR_COMMANDS_COMPLETE), point_(std::move(point)) {}
    explicit Fence(File file)
        : Sync(EGL_SYNC_NATIVE_FENCE_ANDROID, EGL_SYNC_NATIVE_FENCE_SIGNALED_ANDROID),
          file_(std::move(file)) {}

    bool wait(uint64_t timeout_ns) override {
        return point_ ? point_->wait(timeout_ns) : winsys::wait_for_sync_file(file_.get(), timeout_ns);
    }

    // If the driver's work has no fences in the kernel, a sync file can only tell that it is over.
    File export_file(hal::Device& device) {
        if (!point_)
            return File::duplicate(file_.get());
        if (File file{point_->export_sync_file()})
            return file;
        wait(hal::kForever);
        return winsys::signalled_sync_file(device);
    }

private:
    const Ref<gl::Fence> point_;
    const File file_;
};

class ReusableSync final : public Sync {
public:
    ReusableSync() : Sync(EGL_SYNC_REUSABLE_KHR, EGL_NONE) {}

    // A signal ends the wait even if it has been taken back by the time that the thread wakes.
    bool wait(uint64_t timeout_ns) override {
        std::unique_lock lock(mutex_);
        const uint64_t before = signals_;
        return changed_.wait_until(lock, winsys::Deadline(timeout_ns).end(),
                                   [&] { return is_signalled_ || signals_ != before; });
    }

    void release_waiters() override { set(true); }

    void set(bool is_signalled) {
        const std::lock_guard lock(mutex_);
        is_signalled_ = is_signalled;
        signals_ += is_signalled;
        changed_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_signalled_ = false;
    uint64_t signals_ = 0;
};

Ref<Sync> find_sync(EGLDisplay display, EGLSync sync) {
    return &LockedDisplay(display)->sync(sync);
}

void check_current(const Display& display) {
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    if (!context || context->display != &display)
        fail(EGL_BAD_MATCH, "the thread has no context of the display");
}

// The sync file that the attributes give, or -1.
int read_attributes(EGLenum type, const EGLint* attributes) {
    int fd = EGL_NO_NATIVE_FENCE_FD_ANDROID;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        if (type != EGL_SYNC_NATIVE_FENCE_ANDROID || name != EGL_SYNC_NATIVE_FENCE_FD_ANDROID)
            fail(EGL_BAD_ATTRIBUTE, "sync objects of this type have no such attribute");
        fd = value;
    }
    return fd;
}

Ref<Sync> create_fence(const Display& display, EGLenum type, int fd) {
    check_current(display);
    if (fd != EGL_NO_NATIVE_FENCE_FD_ANDROID && fcntl(fd, F_GETFD) < 0)
        fail(EGL_BAD_ATTRIBUTE, "the sync file is not open");
    if (fd != EGL_NO_NATIVE_FENCE_FD_ANDROID)
        return make_ref<Fence>(File(fd));
    const Ref<gl::Fence> point = gl::insert_fence();
    if (!point)
        throw std::bad_alloc();
    return make_ref<Fence>(type, point);
}

// EGL 1.5 and the extensions differ in their error for a bad type.
EGLSync create_sync(EGLDisplay handle, EGLenum type, const EGLint* attributes, EGLint bad_type) {
    const LockedDisplay display(handle);
    const bool is_fence =
        type == EGL_SYNC_FENCE || (type == EGL_SYNC_NATIVE_FENCE_ANDROID && display->has_sync_files);
    if (!is_fence && type != EGL_SYNC_REUSABLE_KHR)
        fail(bad_type, "sync objects have no such type");
    const int fd = read_attributes(type, attributes);
    const Ref<Sync> sync = is_fence ? create_fence(*display, type, fd) : Ref<Sync>(new ReusableSync);
    display->syncs[sync.get()] = sync;
    return sync.get();
}

EGLint sync_attribute(Sync& sync, EGLint name) {
    if (name == EGL_SYNC_TYPE)
        return static_cast<EGLint>(sync.type);
    if (name == EGL_SYNC_STATUS)
        return sync.wait(0) ? EGL_SIGNALED : EGL_UNSIGNALED;
    if (name != EGL_SYNC_CONDITION || sync.condition == EGL_NONE)
        fail(EGL_BAD_ATTRIBUTE, "sync objects of this type have no such attribute");
    return sync.condition;
}

} // namespace

EGLSync api::CreateSyncKHR(EGLDisplay display, EGLenum type, const EGLint* attributes) {
    return create_sync(display, type, attributes, EGL_BAD_ATTRIBUTE);
}

EGLSync api::CreateSync(EGLDisplay display, EGLenum type, const EGLAttrib* attributes) {
    return create_sync(display, type, narrow(attributes).data(), EGL_BAD_PARAMETER);
}

EGLBoolean api::DestroySync(EGLDisplay handle, EGLSync sync) {
    const LockedDisplay display(handle);
    display->sync(sync).release_waiters();
    display->syncs.erase(sync);
    return EGL_TRUE;
}

// A fence has flushed its own context already.
EGLint api::ClientWaitSync(EGLDisplay display, EGLSync handle, EGLint flags, EGLTime timeout) {
    const Ref<Sync> sync = find_sync(display, handle);
    if (flags & EGL_SYNC_FLUSH_COMMANDS_BIT && sync->type == EGL_SYNC_REUSABLE_KHR)
        gl::flush();
    return sync->wait(timeout) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

// The fence's commands have been submitted, so the host can wait in the device's place.
EGLBoolean api::WaitSync(EGLDisplay display, EGLSync handle, EGLint flags) {
    const Ref<Sync> sync = find_sync(display, handle);
    if (flags != 0)
        fail(EGL_BAD_PARAMETER, "the flags are not zero");
    check_current(*LockedDisplay(display));
    return sync->wait(hal::kForever);
}

EGLBoolean api::SignalSyncKHR(EGLDisplay display, EGLSync handle, EGLenum mode) {
    const Ref<Sync> sync = find_sync(display, handle);
    if (sync->type != EGL_SYNC_REUSABLE_KHR)
        fail(EGL_BAD_MATCH, "the sync object is not reusable");
    check_value(static_cast<EGLint>(mode), {EGL_SIGNALED, EGL_UNSIGNALED}, EGL_BAD_PARAMETER);
    static_cast<ReusableSync&>(*sync).set(mode == EGL_SIGNALED);
    return EGL_TRUE;
}

EGLBoolean api::GetSyncAttribKHR(EGLDisplay display, EGLSync sync, EGLint name, EGLint* value) {
    const EGLint result = sync_attribute(*find_sync(display, sync), name);
    result_at(value) = result;
    return EGL_TRUE;
}

EGLBoolean api::GetSyncAttrib(EGLDisplay display, EGLSync sync, EGLint name, EGLAttrib* value) {
    const EGLint result = sync_attribute(*find_sync(display, sync), name);
    result_at(value) = result;
    return EGL_TRUE;
}

EGLint api::DupNativeFenceFDANDROID(EGLDisplay display, EGLSync handle) {
    const Ref<hal::Device> device = LockedDisplay(display)->device;
    const Ref<Sync> sync = find_sync(display, handle);
    File file = sync->type == EGL_SYNC_NATIVE_FENCE_ANDROID ? static_cast<Fence&>(*sync).export_file(*device)
                                                            : File();
    if (!file)
        fail(EGL_BAD_PARAMETER, "the sync object has no sync file");
    return file.release();
}

} // namespace tepui::egl
