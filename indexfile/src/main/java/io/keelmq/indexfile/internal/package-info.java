/** The hash index by key and time. Not part of the public API. */
@NullMarked
package io.keelmq.indexfile.internal;

import org.jspecify.annotations.NullMarked;
