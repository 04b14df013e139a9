#include "compiler/backend/register_allocation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

namespace tepui::compiler::backend {
namespace {

class Allocator {
public:
    Allocator(std::span<const Demand> demands, const Interference& interference)
        : demands_(demands), interference_(interference) {
        result_.places.assign(demands.size(), kNowhere);
    }

    Allocation run() {
        for (uint32_t variable : order()) {
            while (!try_place(variable)) {
                const uint32_t victim = cheapest_around(variable);
                result_.places[victim] = kNowhere;
                result_.spilled.push_back(victim);
                if (victim == variable)
                    break;
            }
        }
        return std::move(result_);
    }

private:
    static constexpr Place kNowhere{0, 0};

    std::vector<uint32_t> order() const {
        std::vector<uint32_t> variables;
        for (uint32_t variable = 0; variable < demands_.size(); ++variable) {
            if (!demands_[variable].choices.empty())
                variables.push_back(variable);
        }
        const auto rank = [&](uint32_t variable) {
            const std::span<const Place> choices = demands_[variable].choices;
            return std::tuple(-std::popcount(choices[0].lanes), choices.size(), variable);
        };
        std::sort(variables.begin(), variables.end(),
                  [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
        return variables;
    }

    bool try_place(uint32_t variable) {
        std::array<uint8_t, UINT8_MAX + 1> taken{};
        for (uint32_t other : interference_[variable])
            taken[result_.places[other].index] |= result_.places[other].lanes;
        for (const Place& place : demands_[variable].choices) {
            if (!(taken[place.index] & place.lanes)) {
                result_.places[variable] = place;
                return true;
            }
        }
        return false;
    }

    // Spilling a variable helps all that it conflicts with.
    uint32_t cheapest_around(uint32_t variable) const {
        const auto cost = [&](uint32_t candidate) {
            return demands_[candidate].spill_cost / static_cast<float>(interference_[candidate].size() + 1);
        };
        uint32_t cheapest = variable;
        for (uint32_t other : interference_[variable]) {
            if (result_.places[other] != kNowhere && cost(other) < cost(cheapest))
                cheapest = other;
        }
        return cheapest;
    }

    std::span<const Demand> demands_;
    const Interference& interference_;
    Allocation result_;
};

} // namespace

Allocation allocate_registers(std::span<const Demand> demands, const Interference& interference) {
    return Allocator(demands, interference).run();
}

} // namespace tepui::compiler::backend
