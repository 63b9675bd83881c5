// Ways to describe a struct, and the descriptors that result.

#include <pleach/reflect.hpp>

#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include "support/catch.hpp"

namespace {

using pleach::Role;

// The descriptors of `T`, written as the entries that would produce them.
template <class T>
std::string entries() {
  const std::map<Role, std::string> roles{{Role::ignore, "ignore"},
                                          {Role::variable, "variable"},
                                          {Role::bind, "bind"},
                                          {Role::def, "def"},
                                          {Role::compare_as, "compare_as"}};
  std::string text;
  boost::hana::for_each(pleach::fields<T>, [&](const auto& field) {
    const std::string name{field.name};
    text += text.empty() ? "" : ", ";
    for (int i = 0; i != field.opens; ++i) {
      text += "scope(";
    }
    text += field.role == Role::ordinary ? name : roles.at(field.role) + "(" + name + ")";
    text.append(static_cast<std::size_t>(field.closes), ')');
  });
  return text;
}

// How many fields of a struct of numbers change both its hash and its equality.
template <class T>
int fields_noticed() {
  T changed{};
  std::vector<int*> members;
  boost::hana::for_each(pleach::fields<T>,
                        [&](const auto& field) { members.push_back(&field.of(changed)); });
  int noticed = 0;
  for (int* const member : members) {
    *member = 1;
    noticed += !pleach::Equal{}(changed, T{}) && pleach::Hash{}(changed) != pleach::Hash{}(T{});
    *member = 0;
  }
  return noticed;
}

struct Point {
  int x, y;
};
PLEACH_FIELDS(Point, y, x);

struct Empty {};
PLEACH_FIELDS(Empty);

int magnitude(int value) { return value < 0 ? -value : value; }

struct EveryRole {
  int a, b, c, d, e, f, g;
};
PLEACH_FIELDS(EveryRole, a, ignore(b), variable(c), def(d), bind(e), compare_as(f, magnitude),
              compare_as(g, [](int value) {
                return std::pair<int, int>{value / 2, 0};
              }));

struct Grouped {
  int a, b, c, d, e, f;
};
PLEACH_FIELDS(Grouped, a, scope(bind(b), scope(scope(c, scope(def(d))))), scope(), scope(e), f);

struct Deep {
  int a;
};
PLEACH_FIELDS(Deep, scope(scope(scope(scope(scope(scope(a)))))));
static_assert(boost::hana::at_c<0>(pleach::fields<Deep>).opens == 6);

struct NamedLikeRoles {
  int ignore, variable, bind, def, scope, compare_as, fields, role;
};
PLEACH_FIELDS(NamedLikeRoles, ignore, variable, ignore(bind), scope(def, scope), compare_as, fields,
              role);

struct Tagged {};
struct Located {
  int line;
};
struct Named : Located, Tagged {
  int name;
};
struct Typed : Named {
  int type;
};
PLEACH_FIELDS(Typed, type, name, ignore(line));

struct Defined {
  BOOST_HANA_DEFINE_STRUCT(Defined, (int, width), (int, height));
};

template <class T>
struct Box {
  T value;
  int label;
};
template <class T>
constexpr auto pleach_fields(std::type_identity<Box<T>>) {
  return pleach::describe(pleach::scope(pleach::field("value", &Box<T>::value)),
                          pleach::field<Role::ignore>("label", &Box<T>::label));
}

class Account {
 public:
  explicit Account(int balance) : balance_{balance} {}

 private:
  friend constexpr auto pleach_fields(std::type_identity<Account>);
  int balance_;
};
PLEACH_FIELDS(Account, balance_);

struct Wide {
  int BOOST_PP_ENUM_PARAMS(64, f);
};
PLEACH_FIELDS(Wide, BOOST_PP_ENUM_PARAMS(64, f));

struct Wider {
  int BOOST_PP_ENUM_PARAMS(200, f);
};
PLEACH_FIELDS(Wider, BOOST_PP_ENUM_PARAMS(200, f));

struct Late {
  int value;
};
struct Early {
  Late late;
};
PLEACH_FIELDS(Early, late);
std::size_t hash_of(const Early& early) { return pleach::Hash{}(early); }
PLEACH_FIELDS(Late, value);

}  // namespace

namespace vendor {
struct Size {
  int width, height;
};
}  // namespace vendor
BOOST_HANA_ADAPT_STRUCT(vendor::Size, width, height);

TEST_CASE("a described struct stays a plain aggregate") {
  STATIC_REQUIRE(std::is_aggregate_v<Point>);
  STATIC_REQUIRE(sizeof(Point) == 2 * sizeof(int));
  STATIC_REQUIRE(pleach::Reflected<Point>);
  STATIC_REQUIRE_FALSE(pleach::Reflected<Located>);
  STATIC_REQUIRE_FALSE(pleach::Reflected<int>);
}

TEST_CASE("descriptors are a constant tuple in the order listed") {
  constexpr auto first = boost::hana::at_c<0>(pleach::fields<Point>);
  constexpr Point point{.x = 1, .y = 2};
  STATIC_REQUIRE(first.name == "y");
  STATIC_REQUIRE(first.member == &Point::y);
  STATIC_REQUIRE(first.role == Role::ordinary);
  STATIC_REQUIRE(first.of(point) == 2);
  CHECK(entries<Point>() == "y, x");
}

TEST_CASE("each entry gives its field a role") {
  CHECK(entries<EveryRole>() ==
        "a, ignore(b), variable(c), def(d), bind(e), compare_as(f), compare_as(g)");
  CHECK(boost::hana::at_c<5>(pleach::fields<EveryRole>).view(-3) == 3);
  CHECK(boost::hana::at_c<6>(pleach::fields<EveryRole>).view(7).first == 3);
}

TEST_CASE("hash and equality are exact, whatever the role") {
  CHECK(fields_noticed<EveryRole>() == 7);
  CHECK(fields_noticed<Grouped>() == 6);
}

TEST_CASE("scope groups nest, and an empty one vanishes") {
  CHECK(entries<Grouped>() == "a, scope(bind(b), scope(scope(c, scope(def(d))))), scope(e), f");
}

TEST_CASE("a member may be named like a role") {
  CHECK(entries<NamedLikeRoles>() ==
        "ignore, variable, ignore(bind), scope(def, scope), compare_as, fields, role");
}

TEST_CASE("a struct may have no fields") {
  CHECK(entries<Empty>().empty());
  CHECK(pleach::Equal{}(Empty{}, Empty{}));
  CHECK(pleach::Hash{}(Empty{}) == pleach::Hash{}(Empty{}));
}

TEST_CASE("inherited members are listed like any other") {
  CHECK(entries<Typed>() == "type, name, ignore(line)");
  CHECK(fields_noticed<Typed>() == 3);
}

TEST_CASE("a Hana Struct works as it is, defined or adapted") {
  CHECK(entries<Defined>() == "width, height");
  CHECK(entries<vendor::Size>() == "width, height");
  CHECK(fields_noticed<Defined>() == 2);
  CHECK(fields_noticed<vendor::Size>() == 2);
}

TEST_CASE("a template supplies descriptors without the macro") {
  CHECK(entries<Box<std::string>>() == "scope(value), ignore(label)");
  CHECK(fields_noticed<Box<int>>() == 2);
}

TEST_CASE("a class with private members befriends its description") {
  CHECK(pleach::Equal{}(Account{1}, Account{1}));
  CHECK(pleach::Hash{}(Account{1}) != pleach::Hash{}(Account{2}));
}

TEST_CASE("structs of 64 and 200 fields have every one noticed") {
  CHECK(fields_noticed<Wide>() == 64);
  CHECK(fields_noticed<Wider>() == 200);
}

TEST_CASE("a struct may be described after the code that uses it") {
  CHECK(hash_of({{1}}) != hash_of({{2}}));
}
