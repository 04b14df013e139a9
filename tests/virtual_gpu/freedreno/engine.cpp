#include "virtual_gpu/freedreno/engine.h"

#include "util/bits.h"
#include "util/log.h"

#include <algorithm>
#include <chrono>

namespace tepui::virtual_gpu::adreno {

namespace {

const char* name_of(uint32_t address) {
    const RegisterInfo* info = find_register(address);
    return info ? info->name : "an unknown register";
}

} // namespace

uint64_t read_clock() {
    using Ticks = std::chrono::duration<uint64_t, std::ratio<1, kClockHertz>>;
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<Ticks>(now).count();
}

Engine::Engine(Chip& gpu, const Memory& mapped) : chip(gpu), memory(mapped), registers_(kRegisterCount) {
    for (uint32_t word = 0; word < find_register(reg::kPipelineCounters.address)->count; ++word)
        is_written_.set(reg::kPipelineCounters[word].address);
}

void Engine::write(uint32_t address, std::span<const uint32_t> values) {
    for (uint32_t word : values) {
        const RegisterInfo* info = find_register(address);
        if (!info)
            fault("register 0x%x is unknown, and is given 0x%x", address, word);
        if (!is_written_[address] || registers_[address] != word) {
            chip.usage.note(info->kind == RegisterInfo::Setting
                                ? strprintf("register %s=0x%x", info->name, word)
                                : std::string("register ") + info->name);
            if (info->layout->bits == 32 && info->layout->fields[0].width < 32)
                chip.usage.note(*info->layout, &word);
        }
        registers_[address] = word;
        is_written_.set(address);
        act_on(address++, word);
    }
}

void Engine::act_on(uint32_t address, uint32_t word) {
    if (address == reg::kCaptureCursor.address) {
        const auto cursor = from_word<CaptureCursor>(word);
        capture_cursor_ = cursor.pair;
        if (cursor.clears)
            capture_program = {};
    } else if (address == reg::kCapturePair.address) {
        capture_program[capture_cursor_++] = from_word<CapturePair>(word);
    } else if (address == reg::kInvalidation.address) {
        constexpr uint32_t kStageBits[] = {1, 16, 32};
        for (size_t index = 0; index < stages_.size(); ++index) {
            if (from_word<Invalidation>(word).stages & kStageBits[index])
                std::fill_n(stages_[index].constants.begin(), kFirstSharedConstant, kPoison);
        }
    }
}

uint32_t Engine::read(uint32_t address) const {
    if (address < kRegisterCount && is_written_[address])
        return registers_[address];
    // Mesa saves the results of binning even when it has not binned.
    if (const RegisterInfo* info = find_register(address); info && info->kind == RegisterInfo::Unused)
        return kPoison;
    fault("%s (0x%x) is needed, and the submit has not written it", name_of(address), address);
}

void Engine::require_equal(uint32_t address, uint32_t other, uint32_t mask) const {
    if ((read(address) ^ read(other)) & mask)
        fault("%s is 0x%x, and disagrees with %s, 0x%x", name_of(address), read(address), name_of(other),
              read(other));
}

hal::Rect Engine::rectangle(Register<Position> corners) const {
    const Position first = get(corners), last = get(corners[1]);
    if (last.x < first.x || last.y < first.y)
        return {};
    return {static_cast<int32_t>(first.x), static_cast<int32_t>(first.y), last.x - first.x + 1,
            last.y - first.y + 1};
}

std::span<uint8_t> Engine::bytes_from(uint64_t address, bool writes, const char* what) {
    if (address - kGmemAddress < kGmemBytes)
        return tile_memory(address - kGmemAddress);
    const std::span<const uint8_t> rest = memory.rest(address, what);
    return writes ? memory.writable(address, rest.size(), what)
                  : std::span(const_cast<uint8_t*>(rest.data()), rest.size());
}

std::span<uint8_t> Engine::tile_memory(uint32_t offset) {
    gmem_.resize(kGmemBytes / sizeof(uint32_t), kPoison);
    if (get(reg::kCachePlaces).color_offset != kGmemBytes - kTiledCacheBytes)
        fault("GMEM is used while the caches are placed for direct rendering");
    if (offset % kPageSize || offset >= kGmemBytes)
        fault("a tile at 0x%x is misaligned, or outside GMEM", offset);
    return {reinterpret_cast<uint8_t*>(gmem_.data()) + offset, kGmemBytes - offset};
}

void Engine::require_flushed(Cache cache, const char* when) const {
    if (!unflushed_[static_cast<size_t>(cache)].empty())
        fault("the cache of %s has not been flushed %s", cache == Cache::Color ? "colours" : "depths", when);
}

void Engine::hold_in(Cache cache, uint64_t address, const hal::Rect& pixels) {
    hal::Rect& held = unflushed_[static_cast<size_t>(cache)].try_emplace(address, pixels).first->second;
    held = gpu_base::from_edges(std::min(held.x, pixels.x), std::min(held.y, pixels.y),
                                std::max(held.x + held.width, pixels.x + pixels.width),
                                std::max(held.y + held.height, pixels.y + pixels.height));
}

void Engine::require_in_memory(uint64_t address, const hal::Rect& pixels) const {
    for (const auto& images : unflushed_) {
        if (const auto held = images.find(address);
            held != images.end() && intersect(held->second, pixels).width)
            fault("the image at 0x%lx is read while what was drawn to it is still in a cache", address);
    }
}

void Engine::count(uint32_t counter, uint64_t more) {
    uint32_t* words = &registers_[reg::kPipelineCounters[2 * counter].address];
    const uint64_t sum = (uint64_t{words[1]} << 32 | words[0]) + (counts_primitives ? more : 0);
    std::memcpy(words, &sum, sizeof(sum));
}

} // namespace tepui::virtual_gpu::adreno
