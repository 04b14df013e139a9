#pragma once

#include "virtual_gpu/intel/program.h"
#include "virtual_gpu/intel/surface.h"

namespace tepui::intel::model {

constexpr unsigned kRegisterWords = kRegisterBytes / sizeof(uint32_t);
// Of a thread's first register, and of the headers that are copied from it.
enum HeaderWord : uint8_t { kOptionsWord = 2, kSamplersWord = 3, kBindingsWord = 4, kScratchWord = 5 };
constexpr uint32_t kSmallestScratch = 1024;

// A send, with its two sources joined.
struct Request {
    Unit unit;
    Lengths lengths;
    uint32_t extension;
    unsigned lanes, first_lane;
    uint32_t mask; // from the first lane
    Words header;  // empty if there is none
    Words payload; // after the header
    std::span<uint32_t> response;

    // Faults if the message is too short.
    uint32_t word(size_t index) const;
    void respond(size_t index, uint32_t value) const;
};

// What the threads of one stage share, in one draw or dispatch.
class Environment {
public:
    explicit Environment(const Machine& gpu) : machine(gpu) {}
    virtual ~Environment() = default;
    // For the units that only some stages have.
    virtual void send(const Request& request);

    // By its index in the binding table, or the extension's.
    const Surface& surface(uint32_t index, uint32_t extension = 0);
    // For a graphics stage.
    void bind(Stage stage, uint64_t scratch_offset, uint32_t log2_scratch);

    const Machine& machine;
    uint32_t bindings = 0, samplers = 0, scratch_size = 0;
    uint64_t scratch = 0;
    std::vector<uint32_t> constants;
    std::vector<uint8_t> shared_memory;
    std::map<std::pair<const Surface*, uint32_t>, std::shared_ptr<void>> textures; // by sampler

private:
    std::optional<Stage> stage_;
    std::unordered_map<uint64_t, Surface> surfaces_;
};

void sample(Environment& environment, const Request& request);
void access_data(Environment& environment, const Request& request);

class Thread {
public:
    // The registers are poisoned, but for the header's pointers.
    Thread(Environment& environment, const Program& program, uint32_t mask, unsigned number = 0);

    // The words from that register on.
    uint32_t* payload(unsigned first, unsigned count = 1);
    // Copies the stage's constants there, and returns the register after them.
    unsigned add_constants(unsigned first);
    // Returns false if it stops at a barrier; the next call goes on from there.
    bool run();

    uint32_t dispatch_mask;

private:
    template <typename Value>
    using Lanes = std::array<Value, kMostLanes>;

    uint32_t passing_lanes(const Step& step) const;
    void jump(const Step& step, uint32_t taken);
    void send(const Step& step, uint32_t mask);
    uint8_t* file_of(const Operand& operand);
    LanePlaces indirect_places(const Operand& operand, const LanePlaces& places, unsigned lanes,
                               uint32_t mask) const;
    template <typename Value>
    void load(const Step& step, unsigned index, uint32_t mask, Lanes<Value>& values);
    template <typename Value>
    void store(const Step& step, uint32_t mask, Lanes<Value>& values);
    template <typename Value>
    void compute(const Step& step, uint32_t mask);
    void calculate(const Step& step, uint32_t mask);
    void set_flags(const Step& step, uint32_t mask, uint32_t results);

    Environment& environment_;
    const Program& program_;
    std::array<uint32_t, kRegisterCount * kRegisterWords> registers_;
    std::array<uint16_t, kMostLanes> addresses_{};
    std::array<uint32_t, kMostLanes> state_{}, control_{}, unused_{};
    Lanes<int64_t> integer_accumulator_;
    Lanes<double> float_accumulator_;
    uint64_t flags_ = uint64_t{kPoison} << 32 | kPoison;
    uint32_t active_, vector_mask_;
    uint32_t next_ = 0;
    std::vector<std::pair<uint32_t, uint32_t>> waiting_; // where lanes go on, and which
};

} // namespace tepui::intel::model
