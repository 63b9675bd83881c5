// The dearest of the other libraries' headers that the core includes. It has none of Pleach's, so a
// file that starts with it still reads all of those for itself.
#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <complex>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/hana/accessors.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/string.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/mp11/set.hpp>
#include <range/v3/range_fwd.hpp>
