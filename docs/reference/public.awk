# Shows Doxygen what is public in a header. Other lines are left blank, so that a message names the
# right one.
/^namespace (pleach::)?detail.* \{$/ && !/debugging/ { hidden = 1; nested = 0; $0 = "" }
hidden {
  # clang-format writes no comment after a namespace of one declaration.
  if (/^\}  \/\/ namespace (pleach::)?detail/ || ($0 == "}" && !nested)) hidden = 0
  if (/\{$/) nested = 1
  $0 = ""
}
# `dump` is public, through a using-directive.
/namespace detail::debugging/ { $0 = "" }

# Doxygen passes over a using-declaration, and over a variable that one of `detail` initialises.
/^using detail::[A-Za-z_]+;$/ { $0 = "using " substr($2, 9, length($2) - 9) " = " $2 }
/^inline constexpr / { sub(/ = detail::.*;$/, ";") }

# Deleted functions, descriptions of fields, and what defines a name of another namespace.
/^ *[^ \/].*\) = delete;$/ || /^ *PLEACH_(FIELDS|DETAIL_TYPED_CALLS)\(/ { $0 = "" }
/^inline [^(]* (detail|std::ranges)::[a-z_]+[(<].*[;}]$/ { $0 = "" }
{ sub(/^struct (detail::|PleachDetail)/, "struct detail_"); sub(/^ protected:/, " private:") }

# Doxygen passes over the macros of a file that has no comment of its own.
NR == 1 { $0 = "/** @file */ " $0 }
{ print }
