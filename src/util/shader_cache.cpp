#include "util/shader_cache.h"

#include "util/blocked_signals.h"
#include "util/cache_folder.h"
#include "util/fork.h"
#include "util/log.h"
#include "util/options.h"
#include "util/settings.h"
#include "util/text.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <sys/auxv.h>
#include <unistd.h>

namespace tepui::shader_cache {

namespace {

constexpr uint64_t kDefaultSize = uint64_t{256} << 20;
// While this much waits for a slow disk, further entries are dropped.
constexpr size_t kMostWaitingBytes = size_t{16} << 20;

std::string chosen_folder() {
    if (const std::string_view chosen = setting(Text::ShaderCacheFolder); !chosen.empty())
        return std::string(chosen);
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "/tepui"}, {"HOME", "/.cache/tepui"}}) {
        if (const char* base = std::getenv(variable); base && base[0] == '/')
            return std::string(base) + below;
    }
    return {};
}

uint64_t chosen_size() {
    const std::string_view text = setting(Text::ShaderCacheSize);
    const std::optional<uint64_t> size = parse_size(text);
    if (!size && !text.empty())
        log_message("the shader cache's size is '%s', and must be such as 512M or 2G", text.data());
    return size.value_or(kDefaultSize);
}

bool is_wanted() {
    const auto watches = {Debug::Source, Debug::Ir, Debug::Passes, Debug::Validate};
    return !setting(Flag::NoShaderCache) && !getauxval(AT_SECURE) && std::ranges::none_of(watches, debug);
}

constinit ProcessMutex mutex(ForkRank::Leaf);

class Cache {
public:
    // Null if there is none. Never destroyed: its thread may still be running when the process exits.
    static Cache* get() {
        static Cache* const cache = [] {
            const std::string folder = is_wanted() ? chosen_folder() : std::string();
            return folder.empty() ? nullptr : new Cache(folder);
        }();
        return cache;
    }

    std::optional<std::vector<uint8_t>> find(const Digest& key) const {
        return folder_.read(of_this_build(key));
    }

    void store(const Digest& key, std::vector<uint8_t> bytes) {
        const std::lock_guard lock(mutex);
        if (waiting_bytes_ > kMostWaitingBytes)
            return;
        waiting_bytes_ += waiting_.emplace_back(of_this_build(key), std::move(bytes)).second.size();
        if (writing_process_ != getpid() && start_writer())
            writing_process_ = getpid();
    }

private:
    using Entry = std::pair<Digest, std::vector<uint8_t>>;

    explicit Cache(const std::string& folder) : folder_(folder, chosen_size()) {}

    Digest of_this_build(const Digest& key) const { return Digester().add(build_).add(key).digest(); }

    // It also blocks the signal that a limit on the size of files raises.
    bool start_writer() {
        const BlockedSignals blocked;
        pthread_t thread;
        return pthread_create(&thread, nullptr, write_waiting, this) == 0 && pthread_detach(thread) == 0;
    }

    static void* write_waiting(void* argument) {
        pthread_setname_np(pthread_self(), "tepui-cache");
        Cache& cache = *static_cast<Cache*>(argument);
        while (const std::optional<Entry> entry = cache.take_waiting()) {
            try {
                cache.folder_.write(entry->first, entry->second);
            } catch (const std::bad_alloc&) {
                // The next run compiles it again.
            }
        }
        return nullptr;
    }

    std::optional<Entry> take_waiting() {
        const std::lock_guard lock(mutex);
        if (waiting_.empty()) {
            writing_process_ = 0;
            return {};
        }
        Entry entry = std::move(waiting_.front());
        waiting_.pop_front();
        waiting_bytes_ -= entry.second.size();
        return entry;
    }

    const uint64_t build_ = build_id([] {});
    CacheFolder folder_;
    std::deque<Entry> waiting_;
    size_t waiting_bytes_ = 0;
    pid_t writing_process_ = 0; // a forked child has no writer, whatever its parent had
};

} // namespace

bool is_enabled() {
    return Cache::get();
}

std::optional<std::vector<uint8_t>> find(const Digest& key) {
    return is_enabled() ? Cache::get()->find(key) : std::nullopt;
}

void store(const Digest& key, std::vector<uint8_t> bytes) {
    if (is_enabled())
        Cache::get()->store(key, std::move(bytes));
}

std::optional<uint64_t> parse_size(std::string_view text) {
    constexpr std::string_view kUnits = "KkMmGg";
    constexpr unsigned kUnitBits = 10;
    text = trimmed(text);
    const size_t unit = text.empty() ? kUnits.npos : kUnits.find(text.back());
    const unsigned shift = kUnitBits * (std::min(unit, kUnits.size() - 1) / 2 + 1);
    const std::optional<uint64_t> count = parse_number(text.substr(0, text.size() - (unit != kUnits.npos)));
    return count && *count <= UINT64_MAX >> shift ? std::optional(*count << shift) : std::nullopt;
}

} // namespace tepui::shader_cache
