#pragma once

#include "compiler/ir/op.h"
#include "compiler/ir/variable.h"
#include "util/arena.h"

#include <array>
#include <cassert>

namespace tepui::ir {

struct Construct;
struct Function;
struct Instr;
struct Region;

// An instruction is also the value that it defines.
using Value = Instr*;

constexpr unsigned kMaxComponents = 4;

// A source of an instruction, and a link in the list of its value's uses.
struct Use {
    Value value = nullptr;
    Instr* user = nullptr;
    Use* next = nullptr;
    Use** link = nullptr; // the pointer to this use

    void set(Value new_value);
    // Leaves the value's list of uses. `value` stays readable.
    void detach();
};

struct Instr {
    Op op = Op::undef;
    uint8_t bit_size = 0;
    uint8_t components = 0; // 0 without a result
    bool exact = false;     // no rewrite may change the result's bits
    bool relaxed = false;   // 16 bits of precision are enough
    uint16_t source_count = 0;
    uint32_t id = 0;      // unique in the shader, below Shader::value_count: an index for side tables
    uint32_t scratch = 0; // free for the running pass
    Use* sources = nullptr;
    Use* first_use = nullptr;
    Region* region = nullptr;
    Instr* previous = nullptr;
    Instr* next = nullptr;

    Value source(unsigned index) const { return sources[index].value; }
    void set_source(unsigned index, Value value) { sources[index].set(value); }
    void append_source(Arena& arena, Value value);
    void remove_source(unsigned index);

    bool is_used() const { return first_use; }
    bool has_one_use() const { return first_use && !first_use->next; }
    void replace_uses(Value replacement);

    // The table's effect, except that loads from memory that cannot change, and explicit levels, are Pure.
    Effect effect() const;

    // Takes the instruction out of its region and keeps its sources, to insert it elsewhere.
    void unlink();
    // Unlinks it, and everything nested in it, for good. Their sources stay readable but are no longer uses.
    void remove();

    // The instruction as its class, or null if it is of another.
    template <typename T>
    T* as() {
        return info(op).instr_class == T::kClass ? static_cast<T*>(this) : nullptr;
    }
    template <typename T>
    const T* as() const {
        return info(op).instr_class == T::kClass ? static_cast<const T*>(this) : nullptr;
    }
};

// A list of instructions that ends in its only jump. A value is visible after its definition, in its own
// region and those nested in it, so it leaves a construct only through a phi.
struct Region {
    Construct* parent = nullptr; // null for a function's body
    Instr* first = nullptr;
    Instr* last = nullptr;

    // Inserts at the end if `position` is null.
    void insert_before(Instr* position, Instr* instr);
    bool is_closed() const { return last && info(last->op).instr_class == InstrClass::Jump; }

    // The current instruction may be removed while iterating. One inserted right after it is not visited.
    struct Iterator {
        Instr* current;
        Instr* following;

        explicit Iterator(Instr* instr) : current(instr), following(instr ? instr->next : nullptr) {}
        Instr* operator*() const { return current; }
        void operator++() { *this = Iterator(following); }
        bool operator==(const Iterator& other) const { return current == other.current; }
    };
    Iterator begin() const { return Iterator(first); }
    Iterator end() const { return Iterator(nullptr); }
};

struct Constant : Instr {
    static constexpr InstrClass kClass = InstrClass::Constant;
    std::array<uint64_t, kMaxComponents> bits{}; // zero above bit_size
};

struct Swizzle : Instr {
    static constexpr InstrClass kClass = InstrClass::Swizzle;
    std::array<uint8_t, kMaxComponents> lanes{};
};

// A value that depends on which jump was taken. It belongs to a construct and stands in no region's list.
// The jumps carry its sources: phi `index` takes source `index`.
struct Phi : Instr {
    static constexpr InstrClass kClass = InstrClass::Phi;
    Construct* construct = nullptr;
    uint32_t index = 0;
    bool in_header = false;
};

struct Jump : Instr {
    static constexpr InstrClass kClass = InstrClass::Jump;
    Construct* target = nullptr; // any construct around it; null for a return
    Jump* next_to_target = nullptr;

    void set_target(Construct* construct);
};

// An if (two regions), a loop or a block (one). `break` leaves any of the three and gives its results;
// `continue` restarts a loop and gives its header phis, which take the loop's own sources at first.
struct Construct : Instr {
    static constexpr InstrClass kClass = InstrClass::Construct;
    std::array<Region, 2> region_storage;
    // Only the builder and remove_phi() resize these two.
    std::span<Phi*> header;
    std::span<Phi*> results;
    Jump* first_jump = nullptr; // the list of jumps that target it

    std::span<Region> regions() { return {region_storage.data(), op == Op::if_ ? 2u : 1u}; }
    std::span<const Region> regions() const { return {region_storage.data(), op == Op::if_ ? 2u : 1u}; }
    Region& body() { return region_storage[0]; }
    Region& then_region() { return region_storage[0]; }
    Region& else_region() { return region_storage[1]; }

    // Removes an unused phi, and its source from every jump (and from the loop).
    void remove_phi(Phi* phi);
};

struct Call : Instr {
    static constexpr InstrClass kClass = InstrClass::Call;
    Function* callee = nullptr;
};

struct Deref : Instr {
    static constexpr InstrClass kClass = InstrClass::Deref;
    const Type* type = nullptr;
    Mode mode = Mode::function_temp;
    Variable* variable = nullptr; // of deref_var
    uint32_t index = 0;           // of deref_member and deref_param

    // Null at the start of a chain.
    Deref* parent() const;
    // The variable at the start of the chain; null for a parameter or a cast.
    Variable* root_variable() const;
};

enum class AtomicOp : uint8_t {
    Add,
    IMin,
    IMax,
    UMin,
    UMax,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
    FAdd,
    FMin,
    FMax
};
// What a subgroup's reduction or scan combines values with.
enum class ReduceOp : uint8_t { IAdd, IMul, IMin, IMax, UMin, UMax, And, Or, Xor, FAdd, FMul, FMin, FMax };
enum class Scope : uint8_t { None, Subgroup, Workgroup, Device };
enum class Semantics : uint8_t { None, Acquire, Release, AcquireRelease };
enum class InterpolateAt : uint8_t { Centroid, Sample, Offset };

// An instruction's constant operands. ops.def says which an opcode has; the others keep these values.
struct Immediates {
    AccessFlags access;
    Modes modes; // that a barrier orders; `uniform` stands for images
    uint32_t location = 0;
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t count = 0; // of a resource's array: back ends keep the index below it
    uint8_t component = 0;
    uint8_t blend_index = 0;
    uint8_t write_mask = 0;
    uint8_t align = 0;
    uint8_t stream = 0;
    bool fine = false;
    Mode mode = Mode::function_temp;
    Builtin builtin = Builtin::None;
    Interpolation interpolation = Interpolation::Smooth;
    Sampling sampling = Sampling::Center;
    InterpolateAt at = InterpolateAt::Centroid;
    ResourceKind resource = ResourceKind::UniformBuffer;
    AtomicOp atomic = AtomicOp::Add;
    ReduceOp reduce = ReduceOp::IAdd;
    Scope execution_scope = Scope::None;
    Scope memory_scope = Scope::None;
    Semantics semantics = Semantics::None;

    bool operator==(const Immediates&) const = default;
};

struct Intrinsic : Instr {
    static constexpr InstrClass kClass = InstrClass::Intrinsic;
    Immediates imm;
};

// Image and Sampler are derefs, and resources once lowered; a combined texture has no Sampler. Coord ends
// with the array layer, and is already divided by any projector.
enum class ImageSource : uint8_t {
    Image,
    Sampler,
    Coord,
    Bias,
    Lod,
    MinLod,
    Ddx,
    Ddy,
    Offset,
    Comparator,
    Sample,
    Data,
    Compare, // of CompareExchange
    Count
};

struct ImageInfo {
    ImageShape shape;
    AccessFlags access;
    uint8_t gather_component = 0;
    AtomicOp atomic = AtomicOp::Add;

    bool operator==(const ImageInfo&) const = default;
};

// A texture or storage image operation. Its sources are those in `present`, in the order of ImageSource.
struct ImageOp : Instr {
    static constexpr InstrClass kClass = InstrClass::ImageOp;
    ImageInfo image;
    Flags<ImageSource> present;

    // Null if absent.
    Value get(ImageSource which) const;
    // Adds or replaces a source, or removes it if `value` is null.
    void set(Arena& arena, ImageSource which, Value value);
};

// Visits every instruction in program order, a construct before its regions. The visitor may remove the
// instruction that it is given, or insert before it.
template <typename Visitor>
void for_each_instr(const Region& region, Visitor&& visit) {
    for (Instr* instr : region) {
        visit(instr);
        if (Construct* construct = instr->region ? instr->as<Construct>() : nullptr) {
            for (Region& nested : construct->regions())
                for_each_instr(nested, visit);
        }
    }
}

} // namespace tepui::ir
