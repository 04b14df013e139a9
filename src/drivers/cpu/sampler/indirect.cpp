#include "drivers/cpu/resource/resources.h"
#include "drivers/cpu/routine.h"
#include "drivers/cpu/sampler/operations.h"
#include "util/bits.h"

#include <atomic>
#include <cstddef>
#include <cstring>
#include <new>

// The caller puts its request in memory and calls run_call, which finds or makes the routine for it.
namespace tepui::cpu {
namespace {

using simd::Load;
using simd::Value;

// All of a request that the code depends on, besides its classes.
struct Signature {
    uint64_t sources; // a bit for each component of each ir::ImageSource
    struct Options {
        ir::Dim dim;
        ir::Scalar texel;
        bool arrayed;
        bool multisampled;
        bool shadow;
        uint8_t op;
        ir::AtomicOp atomic : 4;
        uint8_t components_used : 4;
        uint8_t gather_component : 2;
        bool has_quads : 1;
        bool is_scalar : 1;
        uint8_t quads : 4;
    } options;
};

// Plain words, which stay in registers from the call to the comparison.
struct Key {
    uint64_t sources;
    uint64_t options;
    uint64_t classes;

    bool operator==(const Key&) const = default;
};

using Vector = std::array<uint32_t, simd::kMaxLanes>;

// The sources that are present follow it, a Vector each.
struct alignas(sizeof(Vector)) Call {
    std::array<Vector, 4> results;
    Vector active;
    std::array<uint64_t, 2> signature;
    ImageDescriptor descriptor;
};

// Entries are never changed or freed, so readers need no lock. They are as many as the kinds of access that
// the process makes.
struct Entry {
    Key key;
    Ref<Routine> routine;
    Entry* next;
};

constexpr unsigned kBucketBits = 12;
constinit std::atomic<Entry*> buckets[1 << kBucketBits]{};

Signature signature_of(const ImageRequest& request, unsigned lanes) {
    const ir::ImageShape& shape = request.image.shape;
    Signature signature{.options = {.dim = shape.dim,
                                    .texel = shape.texel,
                                    .arrayed = shape.arrayed,
                                    .multisampled = shape.multisampled,
                                    .shadow = shape.shadow,
                                    .op = static_cast<uint8_t>(request.op),
                                    .atomic = request.image.atomic,
                                    .components_used = request.components_used,
                                    .gather_component = request.image.gather_component,
                                    .has_quads = request.has_quads,
                                    .is_scalar = request.is_scalar,
                                    .quads = static_cast<uint8_t>(lanes / simd::kQuadLanes)}};
    for (unsigned i = 0; i < 4 * request.sources.size(); ++i)
        signature.sources |= uint64_t{bool(request.sources[i / 4][i % 4])} << i;
    return signature;
}

simd::Address vector_address(Value call, size_t first, unsigned index) {
    return {call, static_cast<int64_t>(first + index * sizeof(Vector))};
}

[[gnu::noinline]] Ref<Routine> compile(Key key) {
    const auto options = std::bit_cast<Signature::Options>(key.options);
    simd::Builder b(options.quads * simd::kQuadLanes);
    const Value call = b.argument();
    ImageRequest request{
        .op = static_cast<ir::Op>(options.op),
        .image = {.shape = {options.dim, options.texel, options.arrayed, options.multisampled,
                            options.shadow},
                  .gather_component = options.gather_component,
                  .atomic = options.atomic},
        .classes = std::bit_cast<ImageClasses>(key.classes),
        .view = b.load_scalar({call, offsetof(Call, descriptor.view)}, sizeof(void*), Load::Constant),
        .sampler = b.load_scalar({call, offsetof(Call, descriptor.sampler)}, sizeof(void*), Load::Constant),
        .components_used = options.components_used,
        .has_quads = options.has_quads,
        .is_scalar = options.is_scalar,
        .active = b.sign_mask(b.load({call, offsetof(Call, active)}, Load::Constant))};
    unsigned count = 0;
    for (const unsigned i : SetBits(key.sources))
        request.sources[i / 4][i % 4] = b.load(vector_address(call, sizeof(Call), count++), Load::Constant);
    const Components results = emit_image_op(b, request);
    for (unsigned i = 0; i < 4; ++i)
        b.store(vector_address(call, offsetof(Call, results), i), results[i]);
    return compile_routine(b, "image");
}

// Threads that race may each add the routine.
const Routine& find_routine(Key key) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t hash =
        (key.sources ^ std::rotl(key.options, 16) ^ key.classes * kGoldenRatio) * kGoldenRatio;
    std::atomic<Entry*>& bucket = buckets[hash >> (64 - kBucketBits)];
    Entry* const first = bucket.load(std::memory_order_acquire);
    for (const Entry* entry = first; entry; entry = entry->next) {
        if (entry->key == key)
            return *entry->routine;
    }
    auto* const entry = new Entry{key, compile(key), first};
    while (!bucket.compare_exchange_weak(entry->next, entry, std::memory_order_acq_rel)) {
    }
    return *entry->routine;
}

// No exception can pass through generated code, so without memory for a routine the access reads zero.
void run_call(Call* call, void*) {
    try {
        const auto classes = std::bit_cast<uint64_t>(classes_of(call->descriptor));
        find_routine({call->signature[0], call->signature[1], classes}).run(call);
    } catch (const std::bad_alloc&) {
        call->results = {};
    }
}

} // namespace

Components emit_indirect(simd::Builder& b, const ImageRequest& request) {
    const Signature signature = signature_of(request, b.lanes());
    const Value call = b.frame(sizeof(Call) + std::popcount(signature.sources) * sizeof(Vector));
    const auto store_word = [&](size_t offset, Value value) {
        b.store_scalar({call, static_cast<int64_t>(offset)}, sizeof(uint64_t), value ? value : b.scalar(0));
    };
    store_word(offsetof(Call, signature), b.scalar(static_cast<int64_t>(signature.sources)));
    store_word(offsetof(Call, signature) + sizeof(uint64_t),
               b.scalar(std::bit_cast<int64_t>(signature.options)));
    store_word(offsetof(Call, descriptor.view), request.view);
    store_word(offsetof(Call, descriptor.sampler), request.sampler);
    if (request.active)
        b.store({call, offsetof(Call, active)}, b.mask_to_vector(request.active));
    unsigned count = 0;
    for (const unsigned i : SetBits(signature.sources))
        b.store(vector_address(call, sizeof(Call), count++), request.sources[i / 4][i % 4]);

    b.call(b.scalar(reinterpret_cast<intptr_t>(&run_call)), call, call);
    Components results;
    for (unsigned i = 0; i < 4; ++i)
        results[i] = b.load(vector_address(call, offsetof(Call, results), i), Load::Ordered);
    return results;
}

} // namespace tepui::cpu
