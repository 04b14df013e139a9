#pragma once

#include "drivers/v3d/hardware/qpu_table.h"
#include "util/flags.h"

#include <array>
#include <optional>

// A QPU runs 16 lanes. Each instruction has an operation for its adder, one for its multiplier, and signals.
namespace tepui::v3d {

constexpr unsigned kLanes = 16;
constexpr unsigned kAccumulators = 6;
constexpr unsigned kRegisters = 64; // for two threads; four have half as many each
constexpr unsigned kSwitchDelay = 2, kBranchDelay = 3;
constexpr unsigned kQueueWords = 16; // of the texture unit's inputs and of its results, for all threads
constexpr unsigned kQpus = 8, kThreadsPerQpu = 4;
constexpr unsigned kRowsInSector = 8;

// The registers that hold a value when a thread starts.
constexpr uint8_t kCenterWRegister = 0, kCentroidWRegister = 1, kDepthRegister = 2;
constexpr uint8_t kWorkgroupRegister = 0, kInvocationRegister = 2;
constexpr uint8_t kPayloadRegisters = 3;

// The second of a compute thread's words has, from the top: the invocation's index, in this many bits; the
// place of its workgroup among those that are running; and 16 bits of the workgroup's z.
unsigned invocation_bits(uint32_t workgroup_size);

enum class Opcode : uint8_t {
#define OPCODE(name, ...) name,
#include "drivers/v3d/hardware/opcodes.def"
#undef OPCODE
    Count
};

enum Unit : uint8_t { Adder, Multiplier };

// Of a float: the first is its magnitude, and the last two widen a half.
enum class Unpack : uint8_t { Absolute, None, Low, High };
enum class Pack : uint8_t { None, Low, High };

// Each lane has two flags. A push moves A to B, and the other updates combine the test with A.
enum class Condition : uint8_t { Always, IfA, IfB, IfNotA, IfNotB };
enum class Test : uint8_t { None, Zero, Negative, Carry };
enum class Update : uint8_t { Push, And, AndNot, NorNot, Nor };

enum class Signal : uint8_t {
    Switch,
    Immediate,       // port B gives a small constant
    UniformToR5,     // the next of the thread's stream
    Uniform,         // the same, to any register
    AddressedToR5,   // the next word from Special::UniformAddress
    Addressed,       //
    LookupResult,    // the next word from the texture unit
    Varying,         // its part that is to be multiplied by w; r5 gets the rest an instruction later
    Tile,            //
    TileWithAccess,  //
    LookupParameter, // passes the next uniform to the texture unit
};
using Signals = Flags<Signal, uint16_t>;
constexpr Signals kSignalsWithDestination = {Signal::Uniform, Signal::Addressed, Signal::LookupResult,
                                             Signal::Varying, Signal::Tile,      Signal::TileWithAccess};

struct Destination {
    uint8_t index = static_cast<uint8_t>(Special::Nothing);
    bool is_special = true;

    static constexpr Destination of(Special special) { return {static_cast<uint8_t>(special)}; }
    Special special() const { return is_special ? static_cast<Special>(index) : Special::Nothing; }
    bool is_accumulator() const { return is_special && index < kAccumulators; }
};

struct Input {
    Mux mux = Mux::R0;
    Unpack unpack = Unpack::None;
};

struct FlagUse {
    Condition condition = Condition::Always;
    Test test = Test::None;
    Update update = Update::Push;

    bool operator==(const FlagUse&) const = default;
};

struct Operation {
    Opcode opcode = Opcode::Nop;
    Destination to;
    std::array<Input, 2> inputs;
    Pack pack = Pack::None;
    FlagUse flags;
};

struct Branch {
    BranchCondition condition = BranchCondition::Always;
    IgnoredLanes ignored = IgnoredLanes::None;
    int32_t offset = 0; // in instructions
};

struct Instruction {
    std::array<Operation, 2> operations; // by Unit
    std::array<uint8_t, 2> ports{};
    Signals signals;
    Destination signal_to;
    std::optional<Branch> branch; // in place of all the rest
};

const char* name_of(Opcode opcode);
const char* name_of(Signal signal);
// As ".ifa" and ".pushz"; empty for none.
const char* suffix_of(Condition condition);
std::string suffix_of(Test test, Update update);

unsigned source_count(Opcode opcode);
bool runs_on(Opcode opcode, Unit unit);
bool takes(Opcode opcode, Unpack unpack);
// These write only the register file.
bool is_special_function(Opcode opcode);
bool goes_to_texture_unit(Special special);
bool starts_lookup(Special special);
bool goes_to_tile(Special special);
// Whether a write there also takes a uniform.
bool takes_access(Special special);

// The parts outside the QPU that an instruction talks to. Few pairs of them can share one.
enum class Peripheral : uint8_t {
    VertexMemory,
    VertexMemoryWait,
    LookupInput,
    LookupParameter,
    LookupResult,
    LookupWait,
    SpecialFunction,
    TileRead,
    TileWrite,
    Barrier,
};
using Peripherals = Flags<Peripheral, uint16_t>;
Peripherals peripherals_of(Opcode opcode, Special to);
Peripherals peripherals_of(Signals signals);
bool can_share_instruction(Peripherals first, Peripherals second);

bool is_encodable(Signals signals);
bool is_encodable(const std::array<FlagUse, 2>& flags);
// What port B holds for Signal::Immediate, and back.
std::optional<uint8_t> immediate_code(uint32_t bits);
std::optional<uint32_t> immediate_value(uint8_t code);

// All its parts must be encodable.
uint64_t encode(const Instruction& instruction);
std::optional<Instruction> decode(uint64_t word);
bool is_branch(uint64_t word);
std::string disassemble(std::span<const uint64_t> code);

} // namespace tepui::v3d
