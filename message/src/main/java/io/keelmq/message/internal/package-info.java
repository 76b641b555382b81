/** Defines the stored form of a message, its properties, and the rules for names. Not part of the public API. */
@NullMarked
package io.keelmq.message.internal;

import org.jspecify.annotations.NullMarked;
