#pragma once

#include <pleach/rewrite/rules.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE void Rules::index() {
  by_type_.clear();
  for_any_type_.clear();
  for (std::size_t at = 0; at != rules_.size(); ++at) {
    const detail::TypeId* const type = rules_[at].key_.type;
    const auto is_its = [&](const ForType& group) {
      return type == nullptr || *group.type == *type;
    };
    if (type == nullptr) {
      for_any_type_.push_back(at);
    } else if (std::none_of(by_type_.begin(), by_type_.end(), is_its)) {
      by_type_.push_back({type, commonest_field(*type)});
      by_type_.back().candidates[0] = for_any_type_;
    }
    for (ForType& group : by_type_) {
      is_its(group) ? add(group, at) : void();
    }
  }
}

PLEACH_DETAIL_DEFINE Rules::Read Rules::commonest_field(const detail::TypeId& type) const {
  std::unordered_map<Read, std::size_t> votes;
  Read best = nullptr;
  for (const Rule& rule : rules_) {
    if (rule.key_.read != nullptr && *rule.key_.type == type) {
      const std::size_t count = ++votes[rule.key_.read];
      best = count > votes[best] ? rule.key_.read : best;
    }
  }
  return best;
}

PLEACH_DETAIL_DEFINE void Rules::add(ForType& group, std::size_t at) const {
  const detail::RuleKey& key = rules_[at].key_;
  if (key.read == nullptr || key.read != group.read) {
    for (Candidates& candidates : group.candidates) {
      candidates.push_back(at);
    }
    return;
  }
  if (find(group, key.hash) == 0) {
    group.by_value.make_room();
    group.candidates.push_back(Candidates{group.candidates[0]});
    group.by_value.insert(static_cast<std::uint32_t>(key.hash),
                          static_cast<detail::Id>(group.candidates.size() - 1));
  }
  group.candidates[find(group, key.hash)].push_back(at);
}

}  // namespace pleach
