#pragma once

// The members of a struct of options, by name and as text.

#include <algorithm>
#include <array>

#include "runtime/options/spelling.hpp"

namespace asofx::detail {

template <class Owner>
struct OptionEntry {
  OptionInfo info;
  void (*set)(Owner&, OptionValues);
  std::vector<std::string> (*get)(const Owner&);
};

template <class Member>
struct MemberOf;
template <class Class, class Value>
struct MemberOf<Value Class::*> {
  using Owner = Class;
  using Spelled = Spelling<Value>;
};

/// For an option that is never read back. The placeholder defaults to the member's choices.
template <auto kMember>
constexpr auto settable(std::string_view name, std::string_view placeholder,
                        std::string_view help) {
  using Owner = typename MemberOf<decltype(kMember)>::Owner;
  using Spelled = typename MemberOf<decltype(kMember)>::Spelled;
  return OptionEntry<Owner>{
      {name, Spelled::kKind, placeholder.empty() ? Spelled::kChoices : placeholder, help},
      [](Owner& options, OptionValues values) { options.*kMember = Spelled::from(values); },
      nullptr};
}

/// For one that is.
template <auto kMember>
constexpr auto entry(std::string_view name, std::string_view placeholder, std::string_view help) {
  using Member = MemberOf<decltype(kMember)>;
  auto both = settable<kMember>(name, placeholder, help);
  both.get = [](const typename Member::Owner& options) {
    return Member::Spelled::to(options.*kMember);
  };
  return both;
}

/// Refuses a value that a cast has made, and that has no name.
template <class Enum>
void validate_enum(std::string_view name, Enum value) {
  if (static_cast<std::size_t>(value) > kLastValue<Enum>)
    refuse_option(concat(name, " must be one of ", kNames<Enum>));
}

template <class Owner, std::size_t kCount>
class OptionList {
 public:
  constexpr explicit OptionList(const std::array<OptionEntry<Owner>, kCount>& entries)
      : entries_(entries) {
    std::ranges::transform(entries, infos_.begin(), &OptionEntry<Owner>::info);
  }

  [[nodiscard]] std::span<const OptionInfo> infos() const { return infos_; }

  [[nodiscard]] std::vector<std::string> get(const Owner& options, std::string_view name) const {
    return find(name).get(options);
  }

  void set(Owner& options, std::string_view name, OptionValues values) const {
    const OptionEntry<Owner>& found = find(name);
    try {
      found.set(options, values);
    } catch (const Error& error) {
      refuse_option(concat(name, ": ", error.what()));
    }
  }

 private:
  [[nodiscard]] const OptionEntry<Owner>& find(std::string_view name) const {
    const auto found = std::ranges::find(infos_, name, &OptionInfo::name);
    if (found == infos_.end()) {
      refuse_option(
          concat("there is no option ", quote(name), "; choose from ",
                 list_names(infos_, ", ", [](const OptionInfo& info) { return info.name; })));
    }
    return entries_[static_cast<std::size_t>(found - infos_.begin())];
  }

  std::array<OptionEntry<Owner>, kCount> entries_;
  std::array<OptionInfo, kCount> infos_{};
};

}  // namespace asofx::detail
