#include "compiler/ir/builder.h"
#include "drivers/vulkan_tier/resources.h"
#include "meta/screen_program.h"
#include "util/bits.h"

#include <atomic>
#include <cstring>

namespace tepui::vulkan_tier {

namespace {

using ir::Op;
using ir::Value;

// Not every GPU has 64-bit arithmetic.
struct Wide {
    Value low, high;
};

class QueryCopier {
public:
    explicit QueryCopier(ir::Builder& builder) : b(builder) {}

    void emit() {
        const Value index =
            b.channel(b.intrinsic(Op::load_system_value, {}, {.builtin = ir::Builtin::WorkgroupId}, 3), 0);
        const Value from =
            b.iadd(constant(offsetof(QueryCopy, from)), b.imul(index, constant(offsetof(QueryLayout, size))));
        const Value to =
            b.iadd(constant(offsetof(QueryCopy, to)), b.imul(index, constant(offsetof(QueryCopy, stride))));
        const Value is_available = b.ine(load(from), b.imm(0));
        Wide sum{b.imm(0), b.imm(0)};
        for (uint32_t pair = 0; pair < kMostPairs; ++pair) {
            const Value start = b.iadd(from, b.imul(b.imm(pair), constant(offsetof(QueryLayout, step))));
            const Value is_used = b.ult(b.imm(pair), constant(offsetof(QueryLayout, count)));
            const Wide end = count(start, offsetof(QueryLayout, end), is_used),
                       begin = count(start, offsetof(QueryLayout, begin), is_used);
            sum = add(sum, {b.isub(end.low, begin.low),
                            b.isub(b.isub(end.high, begin.high), b.b2i(b.ult(end.low, begin.low)))});
        }
        store(to, scaled(sum), is_available);
        store(b.iadd(to, constant(offsetof(QueryCopy, word_size))), {b.b2i(is_available), b.imm(0)},
              b.ine(constant(offsetof(QueryCopy, with_availability)), b.imm(0)));
    }

private:
    static constexpr uint32_t kMostPairs = 16;
    static constexpr ir::Immediates kAccess{.align = 4, .mode = ir::Mode::mem_ssbo};

    Value constant(uint32_t offset) {
        return b.intrinsic(Op::load_memory, {b.imm(0), b.imm(offset)},
                           {.align = kWordBytes, .mode = ir::Mode::mem_push_const}, 1);
    }
    Value slot(uint32_t binding) {
        const ir::Immediates named = {
            .set = ir::kSlotSet, .binding = binding, .count = 1, .resource = ir::ResourceKind::StorageBuffer};
        return b.intrinsic(Op::resource, {b.imm(0)}, named, 1);
    }
    Value load(Value offset) { return b.intrinsic(Op::load_memory, {slot(0), offset}, kAccess, 1); }

    Wide count(Value start, uint32_t member, Value is_used) {
        const Value at = b.iadd(start, constant(member)),
                    exists = b.iand(is_used, b.ine(constant(member), b.imm(0)));
        return {b.bcsel(exists, load(at), b.imm(0)), b.bcsel(exists, load(b.iadd(at, b.imm(4))), b.imm(0))};
    }

    Wide add(Wide x, Wide y) {
        const Value low = b.iadd(x.low, y.low);
        return {low, b.iadd(b.iadd(x.high, y.high), b.b2i(b.ult(low, x.low)))};
    }

    Wide scaled(Wide x) {
        const Value whole = constant(offsetof(QueryLayout, scale)),
                    fraction = constant(offsetof(QueryLayout, scale_fraction));
        const Wide by_whole{b.imul(x.low, whole), b.iadd(b.imul(x.high, whole), b.umul_high(x.low, whole))};
        const Wide by_fraction = add({b.imul(x.high, fraction), b.umul_high(x.high, fraction)},
                                     {b.umul_high(x.low, fraction), b.imm(0)});
        return add(by_whole, by_fraction);
    }

    // A store outside the buffer does nothing.
    void store(Value offset, Wide value, Value condition) {
        const Value nowhere = b.imm(1u << 31),
                    is_wide = b.ieq(constant(offsetof(QueryCopy, word_size)), b.imm(8));
        b.intrinsic(Op::store_memory, {slot(1), b.bcsel(condition, offset, nowhere), value.low}, kAccess);
        b.intrinsic(
            Op::store_memory,
            {slot(1), b.bcsel(b.iand(condition, is_wide), b.iadd(offset, b.imm(4)), nowhere), value.high},
            kAccess);
    }

    ir::Builder& b;
};

} // namespace

std::optional<uint64_t> QueryPool::result(uint32_t query) {
    uint8_t* bytes = memory_->map() + range(query).offset;
    if (!std::atomic_ref(*reinterpret_cast<uint32_t*>(bytes)).load(std::memory_order_acquire))
        return {};
    uint64_t sum = 0;
    for (uint32_t pair = 0; pair < layout.count; ++pair, bytes += layout.step) {
        const auto count = [&](uint32_t offset) {
            return offset ? *reinterpret_cast<const uint64_t*>(bytes + offset) : 0;
        };
        sum += count(layout.end) - count(layout.begin);
    }
    return sum * layout.scale +
           static_cast<uint64_t>(static_cast<__uint128_t>(sum) * layout.scale_fraction >> 32);
}

void QueryPool::reset(uint32_t first, uint32_t count) {
    const hal::BufferRange bytes = range(first, count);
    std::memset(memory_->map() + bytes.offset, 0, bytes.size);
}

Ref<hal::Program> create_query_copy_program(hal::Device& device) {
    return meta::create_program(device,
                                {{ir::Stage::Compute, [](ir::Builder& b) { QueryCopier(b).emit(); }}});
}

} // namespace tepui::vulkan_tier
