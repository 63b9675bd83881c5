// Field descriptors, and the hash, equality and short text that follow from them.
#pragma once

#include <pleach/reflect/changes.hpp>
#include <pleach/reflect/enum.hpp>
#include <pleach/reflect/equal.hpp>
#include <pleach/reflect/error.hpp>
#include <pleach/reflect/fields.hpp>
#include <pleach/reflect/hash.hpp>
#include <pleach/reflect/leaf.hpp>
#include <pleach/reflect/text.hpp>
