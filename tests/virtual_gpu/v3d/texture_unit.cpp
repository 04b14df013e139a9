// The texture unit's queues, and its accesses to plain memory.

#include "virtual_gpu/v3d/texture_unit.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::virtual_gpu::videocore6 {
namespace {

uint32_t combined(MemoryOperation operation, uint32_t old, uint32_t first, uint32_t second) {
    using enum MemoryOperation;
    switch (operation) {
    case Add: return old + first;
    case Subtract: return old - first;
    case CompareExchange: return old == first ? second : old;
    case UMin: return std::min(old, first);
    case UMax: return std::max(old, first);
    case IMin: return std::min<int32_t>(old, first);
    case IMax: return std::max<int32_t>(old, first);
    case And: return old & first;
    case Or: return old | first;
    case Xor: return old ^ first;
    default: return first;
    }
}

unsigned bytes_of(AccessSize size) {
    switch (size) {
    case AccessSize::Byte: return 1;
    case AccessSize::Short: return 2;
    case AccessSize::Word: return 4;
    default: return sizeof(uint32_t) * static_cast<unsigned>(size);
    }
}

// A helper's address may be anything, and the hardware does not mind.
bool is_mapped(const Memory& memory, uint32_t address, unsigned size) {
    return std::ranges::any_of(memory.mappings(), [&](const Mapping& mapping) {
        return address >= mapping.address && uint64_t{address} + size <= mapping.address + mapping.size;
    });
}

} // namespace

uint32_t combine_in_memory(MemoryOperation operation, const Request& request, unsigned lane, uint8_t* word) {
    const bool counts =
        !request.data_count && (operation == MemoryOperation::And || operation == MemoryOperation::Or);
    if (!counts && request.data_count != 1u + (operation == MemoryOperation::CompareExchange))
        fault("an atomic operation has %u words of data", request.data_count);
    uint32_t old = 0;
    std::memcpy(&old, word, sizeof(old));
    const uint32_t result = counts ? old + (operation == MemoryOperation::And ? 1 : -1)
                                   : combined(operation, old, request.data[0][lane], request.data[1][lane]);
    std::memcpy(word, &result, sizeof(result));
    return old;
}

Reply access_memory(Machine& machine, const Request& request, const MemoryAccess& access) {
    constexpr unsigned kLineBytes = 16;
    const bool is_atomic = access.operation != MemoryOperation::Plain;
    const unsigned bytes = is_atomic ? sizeof(uint32_t) : bytes_of(access.size);
    const unsigned words = divide_up(bytes, sizeof(uint32_t)), word_bytes = bytes / words;
    Reply reply{.count = is_atomic || !request.data_count ? words : 0,
                .has_stored = is_atomic || request.data_count};
    if (request.parameter_count || (!is_atomic && request.data_count && request.data_count != words))
        fault("an access to memory has parameters, or data of the wrong size");
    reply.words.fill(in_all_lanes(kPoison));
    for (unsigned lane : SetBits(request.lanes(access.masks_each_pixel))) {
        const uint32_t address = request[request.start][lane];
        if (!reply.has_stored && !(request.covered >> lane & 1) && !is_mapped(machine.memory, address, bytes))
            continue;
        if (request.covered >> lane & 1 &&
            (address % word_bytes || address % kLineBytes + bytes > kLineBytes))
            fault("an access of %u bytes at 0x%x is misaligned", bytes, address);
        uint8_t* place = machine.memory.writable(address, bytes, "a shader's access").data();
        for (unsigned word = 0; word < words; ++word, place += word_bytes) {
            uint32_t& result = reply.words[word][lane] = 0;
            if (is_atomic)
                result = combine_in_memory(access.operation, request, lane, place);
            else if (request.data_count)
                std::memcpy(place, &request.data[word][lane], word_bytes);
            else
                std::memcpy(&result, place, word_bytes);
        }
    }
    return reply;
}

void TextureUnit::add_parameter(uint32_t word) {
    if (request_.parameter_count == Request::kMostParameters)
        fault("a lookup has more than three parameters");
    request_.parameters[request_.parameter_count++] = word;
}

void TextureUnit::write(Special to, const Lanes& value, const Context& context) {
    if (to == Special::Data ? request_.data_count == request_.data.size() : request_.has(to))
        fault("a lookup is given the same input too often");
    if (to == Special::Data) {
        request_.data[request_.data_count++] = value;
        return;
    }
    request_.inputs[Request::slot_of(to)] = value;
    request_.written |= 1 << Request::slot_of(to);
    accesses_ = context.accesses.value_or(accesses_);
    if (!starts_lookup(to))
        return;
    request_.start = to;
    request_.enabled = context.enabled;
    request_.covered = context.covered;
    start();
}

void TextureUnit::start() {
    if (std::popcount(request_.written) + request_.data_count > capacity_)
        fault("a lookup has more inputs than its thread's share of the queue");
    Reply reply;
    if (request_.start >= Special::SampleS) {
        reply = look_up(machine_, request_);
    } else {
        reply = access_memory(machine_, request_, machine_.usage.decode<MemoryAccess>(&accesses_));
        accesses_ = accesses_ >> MemoryAccess::kBits | ~(UINT32_MAX >> MemoryAccess::kBits);
    }
    if (results_given_ - results_taken_ + reply.count > capacity_)
        fault("lookups have more results than their thread's share of the queue");
    for (unsigned word = 0; word < reply.count; ++word)
        results_[results_given_++ % results_.size()] = reply.words[word];
    has_unfinished_stores_ =
        reply.has_stored ? !reply.count || has_unfinished_stores_ : has_unfinished_stores_;
    machine_.has_stored |= reply.has_stored;
    request_.written = request_.data_count = request_.parameter_count = 0;
}

Lanes TextureUnit::take_result() {
    if (results_taken_ == results_given_)
        fault("a shader waits for a lookup that it has not started");
    return results_[results_taken_++ % results_.size()];
}

void TextureUnit::switch_threads(bool is_barrier) const {
    if (is_half_written())
        fault("a thread switches in the middle of a lookup's inputs");
    if (is_barrier && (results_taken_ != results_given_ || has_unfinished_stores_))
        fault("a thread reaches a barrier with lookups or stores unfinished");
}

void TextureUnit::finish() const {
    if (is_half_written() || results_taken_ != results_given_ || has_unfinished_stores_)
        fault("a thread ends with lookups or stores unfinished");
}

} // namespace tepui::virtual_gpu::videocore6
