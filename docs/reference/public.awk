# Shows Doxygen what is public in a header. Other lines are left blank, so that a message names the
# right one.
/^namespace (pleach::)?detail.* \{$/ { opened = NR }
opened {
  if (/^\}  \/\/ namespace (pleach::)?detail/ || ($0 == "}" && NR == opened + 2)) opened = 0
  $0 = ""
}

# Deleted functions, descriptions of fields, and what defines a name of another namespace.
/^ *[^ \/].*\) = delete;$/ || /^ *PLEACH_(FIELDS|DETAIL_TYPED_CALLS)\(/ { $0 = "" }
/^inline [^(]* (detail|std::ranges)::[a-z_]+[(<].*[;}]$/ { $0 = "" }
{ sub(/^struct detail::/, "struct PleachDetail"); sub(/^ protected:/, " private:") }

# Doxygen passes over the macros of a file that has no comment of its own.
NR == 1 { $0 = "/** @file */ " $0 }
{ print }
