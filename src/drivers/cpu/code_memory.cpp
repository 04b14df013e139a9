#include "drivers/cpu/code_memory.h"

#include "util/bits.h"
#include "util/fork.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <list>
#include <mutex>
#include <optional>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace tepui::cpu {

namespace {

constexpr size_t kGranule = 64;
constexpr size_t kChunkBytes = size_t{512} << 10;

struct Gap {
    size_t offset;
    size_t size;
};

} // namespace

struct CodeMemory::Chunk {
    explicit Chunk(size_t bytes) : size(bytes), gaps{{0, bytes}} {
        if (!debug(Debug::Perf) && map_memfd())
            return;
        unmap(writable);
        unmap(executable);
        if (map_anonymously())
            return;
        log_message("cannot map memory for generated code: %s", std::strerror(errno));
        unmap(writable);
        unmap(executable);
        throw std::bad_alloc();
    }
    Chunk(const Chunk&) = delete;
    ~Chunk() {
        unmap(writable);
        unmap(executable);
    }

    // Growing a file past the process's limit would raise a signal that ends it.
    bool map_memfd() {
        rlimit largest_file{};
        getrlimit(RLIMIT_FSIZE, &largest_file);
        const int file = size <= largest_file.rlim_cur ? memfd_create("tepui-code", MFD_CLOEXEC) : -1;
        if (file < 0)
            return false;
        if (ftruncate(file, static_cast<off_t>(size)) == 0) {
            writable = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
            executable = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
        }
        close(file);
        return writable != MAP_FAILED && executable != MAP_FAILED;
    }

    // Some security policies forbid running such memory. But it takes no file descriptor, and perf reads its
    // map of names for no other kind.
    bool map_anonymously() {
        executable = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (executable != MAP_FAILED)
            writable = mremap(executable, 0, size, MREMAP_MAYMOVE);
        return writable != MAP_FAILED && mprotect(writable, size, PROT_READ | PROT_WRITE) == 0;
    }

    void unmap(void*& mapping) const {
        if (mapping != MAP_FAILED)
            munmap(mapping, size);
        mapping = MAP_FAILED;
    }
    bool is_frozen() const { return writable == MAP_FAILED; }

    std::optional<size_t> take(size_t bytes) {
        const auto gap =
            std::ranges::find_if(gaps, [&](const Gap& candidate) { return candidate.size >= bytes; });
        if (is_frozen() || gap == gaps.end())
            return std::nullopt;
        const size_t offset = gap->offset;
        *gap = {offset + bytes, gap->size - bytes};
        if (gap->size == 0)
            gaps.erase(gap);
        // Room for every gap that there can be, so that giving back never allocates.
        if (gaps.capacity() < users + 2)
            gaps.reserve(2 * users + 2);
        ++users;
        return offset;
    }

    void give_back(Gap freed) {
        --users;
        auto next = std::ranges::lower_bound(gaps, freed.offset, {}, &Gap::offset);
        if (next != gaps.end() && freed.offset + freed.size == next->offset) {
            freed.size += next->size;
            next = gaps.erase(next);
        }
        if (next != gaps.begin() && next[-1].offset + next[-1].size == freed.offset)
            next[-1].size += freed.size;
        else
            gaps.insert(next, freed);
    }

    size_t size;
    void* writable = MAP_FAILED;
    void* executable = MAP_FAILED;
    // In order.
    std::vector<Gap> gaps;
    size_t users = 0;
};

struct CodeMemory::Heap final : ForkParticipant {
    // Never destroyed: routines may be freed while the process exits.
    static Heap& get() {
        static Heap& heap = *new Heap;
        return heap;
    }

    Heap() : ForkParticipant(ForkRank::Leaf) { take_part_in_forks(); }

    void before_fork() override { mutex.lock(); }

    // The pages are shared with the other process, which may still run what this one frees.
    void after_fork(bool) override {
        chunks.remove_if([](const Chunk& chunk) { return chunk.users == 0; });
        for (Chunk& chunk : chunks)
            chunk.unmap(chunk.writable);
        mutex.unlock();
    }

    std::mutex mutex;
    // The newest first.
    std::list<Chunk> chunks;
};

CodeMemory::CodeMemory(std::span<const uint8_t> bytes) : size_(align_up(bytes.size(), kGranule)) {
    Heap& heap = Heap::get();
    const std::lock_guard lock(heap.mutex);
    std::optional<size_t> offset;
    auto chunk = std::ranges::find_if(
        heap.chunks, [&](Chunk& candidate) { return (offset = candidate.take(size_)).has_value(); });
    if (!offset) {
        chunk = heap.chunks.emplace(heap.chunks.begin(), align_up(size_, kChunkBytes));
        offset = chunk->take(size_);
    }
    chunk_ = &*chunk;
    offset_ = *offset;
    std::memcpy(static_cast<uint8_t*>(chunk_->writable) + offset_, bytes.data(), bytes.size());
    // AArch64 fetches instructions through a cache of their own.
    char* const start = static_cast<char*>(chunk_->executable) + offset_;
    __builtin___clear_cache(start, start + bytes.size());
}

CodeMemory::~CodeMemory() {
    // perf's map has one name for each address.
    if (debug(Debug::Perf))
        return;
    Heap& heap = Heap::get();
    const std::lock_guard lock(heap.mutex);
    chunk_->give_back({offset_, size_});
    // The newest chunk stays, for a program that makes and frees one routine over and over.
    if (chunk_->users == 0 && (chunk_->is_frozen() || chunk_ != &heap.chunks.front()))
        heap.chunks.remove_if([&](const Chunk& chunk) { return &chunk == chunk_; });
}

const uint8_t* CodeMemory::address() const {
    return static_cast<const uint8_t*>(chunk_->executable) + offset_;
}

} // namespace tepui::cpu
