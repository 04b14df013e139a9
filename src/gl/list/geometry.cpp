// Turns a list's vertex commands into buffers, where they are whole primitives.

#include "gl/context/scoped.h"
#include "gl/fixed/compatibility.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using Commands = std::span<const VertexCommand>;

// Fewer are replayed one by one, so that they join the primitives around them in one draw.
constexpr uint32_t kFewestBufferedVertices = 48;

constexpr uint64_t bit(unsigned attribute) {
    return uint64_t{1} << attribute;
}

bool is_vertex(const VertexCommand& command) {
    return command.kind == kPositionAttribute || command.kind == 0;
}

class LooseCommands : public ListGeometry {
public:
    explicit LooseCommands(Commands commands) : commands_(commands.begin(), commands.end()) {}

    void run(Context& context) const override {
        for (size_t index = 0; index < commands_.size(); ++index) {
            try {
                run_vertex_command(context, commands_[index]);
            } catch (const Error& error) {
                report_error(context, error);
                if (commands_[index].kind == VertexCommand::kBegin)
                    index = last_of_primitive(index);
            }
        }
    }

private:
    // A glBegin that fails takes its primitive with it, unless the glEnd is another's.
    size_t last_of_primitive(size_t begin) const {
        const auto count = [&](uint32_t kind) {
            return std::ranges::count(commands_, kind, &VertexCommand::kind);
        };
        const auto end =
            std::ranges::find(Commands(commands_).subspan(begin), VertexCommand::kEnd, &VertexCommand::kind);
        const size_t last = std::to_address(end) - commands_.data();
        return last < commands_.size() && count(VertexCommand::kBegin) <= count(VertexCommand::kEnd) ? last
                                                                                                     : begin;
    }

    std::vector<VertexCommand> commands_;
};

// Each attribute's values in turn, and then the indices.
class BufferedGeometry : public ListGeometry {
public:
    BufferedGeometry(Context& context, const VertexBatch& batch, std::vector<VertexCommand> last_values)
        : last_values_(std::move(last_values)), primitives_(batch.primitives()),
          attributes_(batch.attributes()), array_size_(batch.size() * sizeof(Vec4)),
          buffer_(make_ref<Buffer>(0)) {
        JoinedRuns joined;
        joined.assign(context, primitives_);
        runs_ = std::move(joined.runs);
        const uint64_t size = offset_of(kBatchAttributeCount) + joined.indices.size() * sizeof(uint32_t);
        buffer_->allocate(context.stream, size);
        uint8_t* bytes = buffer_->modify(context.stream, 0, size);
        for (const unsigned attribute : SetBits(attributes_))
            std::memcpy(bytes + offset_of(attribute), batch.values(attribute).data(), array_size_);
        std::ranges::copy(joined.indices,
                          reinterpret_cast<uint32_t*>(bytes + offset_of(kBatchAttributeCount)));
    }

    void run(Context& context) const override {
        if (context.compatibility->immediate.is_active)
            invalid_operation("the list has a glBegin, and a primitive is open");
        flush_immediate(context);
        for (const VertexCommand& command : last_values_)
            run_vertex_command(context, command);
        const auto address = [&](unsigned attribute) {
            return reinterpret_cast<const void*>(offset_of(attribute));
        };
        draw_batch(context, {buffer_.get(), attributes_, address, address(kBatchAttributeCount)},
                   can_join_primitives(context) ? runs_ : primitives_);
    }

private:
    uint64_t offset_of(unsigned attribute) const {
        return std::popcount(attributes_ & low_bits(attribute)) * array_size_;
    }

    std::vector<VertexCommand> last_values_; // which also give the attributes that do not vary
    std::vector<Run> primitives_;
    std::vector<Run> runs_;
    uint64_t attributes_;
    uint64_t array_size_;
    Ref<Buffer> buffer_;
};

// Commands up to a glEnd.
struct Segment {
    explicit Segment(Commands commands) {
        bool is_inside = false;
        bool has_vertex = false;
        for (const VertexCommand& command : commands) {
            if (command.kind == VertexCommand::kBegin)
                is_whole &= !std::exchange(is_inside, true) && command.mode <= GL_POLYGON;
            else if (command.kind > VertexCommand::kBegin || is_vertex(command))
                is_whole &= is_inside;
            else
                (has_vertex ? set_late : set_early) |= bit(command.kind);
            has_vertex |= is_vertex(command);
        }
        is_whole &= commands.back().kind == VertexCommand::kEnd;
    }

    bool is_whole = true;   // attributes and then one valid primitive
    uint64_t set_early = 0; // before the first vertex
    uint64_t set_late = 0;
};

// An attribute that the list has not yet set is the caller's, so it cannot vary within a buffer.
class Compiler {
public:
    Compiler(Context& context, Commands commands) : context_(context), commands_(commands) {}

    void compile() {
        for (size_t start = 0, end = 0; start < commands_.size(); start = end) {
            while (end < commands_.size() && commands_[end++].kind != VertexCommand::kEnd) {
            }
            const Commands commands = commands_.subspan(start, end - start);
            const Segment segment(commands);
            const bool fits = segment.is_whole && !(segment.set_late & ~(known_ | segment.set_early));
            if (!fits || segment.set_early & ~known_)
                close_batch(start);
            for (const VertexCommand& command : commands)
                follow(command, fits);
            if (!fits)
                batch_start_ = end;
        }
        close_batch(commands_.size());
        emit_loose(commands_.size());
    }

private:
    void follow(const VertexCommand& command, bool is_batched) {
        if (command.kind < VertexCommand::kBegin && !is_vertex(command)) {
            batch_.change(command.kind, values_[command.kind], command.value);
            values_[command.kind] = command.value;
            known_ |= bit(command.kind);
        } else if (is_batched) {
            switch (command.kind) {
            case VertexCommand::kBegin: return batch_.begin(command.mode);
            case VertexCommand::kRestart: return batch_.restart();
            case VertexCommand::kEnd: return batch_.end();
            default: return batch_.add_vertex(command.value);
            }
        }
    }

    void emit_loose(size_t end) {
        if (emitted_ < end)
            append_geometry(context_, make_ref<LooseCommands>(commands_.subspan(emitted_, end - emitted_)));
    }

    void close_batch(size_t end) {
        if (batch_.size() >= kFewestBufferedVertices) {
            emit_loose(batch_start_);
            std::vector<VertexCommand> last_values;
            for (const unsigned attribute : SetBits(known_))
                last_values.push_back({.kind = attribute, .value = values_[attribute]});
            append_geometry(context_, make_ref<BufferedGeometry>(context_, batch_, std::move(last_values)));
            emitted_ = end;
        }
        batch_.clear();
        batch_start_ = end;
    }

    Context& context_;
    const Commands commands_;
    size_t emitted_ = 0;
    size_t batch_start_ = 0;
    VertexBatch batch_;
    uint64_t known_ = 0;
    std::array<Vec4, kBatchAttributeCount> values_{};
};

} // namespace

void record_vertex_command(Context& context, const VertexCommand& command) {
    ListState& lists = context.compatibility->lists;
    lists.vertex_commands.push_back(command);
    if (lists.mode != GL_COMPILE_AND_EXECUTE)
        return;
    // An error must not keep the rest of a glRect or of a draw out of the list.
    try {
        const ScopedValue executing(lists.is_recording, false);
        run_vertex_command(context, command);
    } catch (const Error& error) {
        report_error(context, error);
    }
}

void compile_vertex_commands(Context& context) {
    std::vector<VertexCommand>& recorded = context.compatibility->lists.vertex_commands;
    if (!recorded.empty())
        Compiler(context, std::exchange(recorded, {})).compile();
}

} // namespace tepui::gl
