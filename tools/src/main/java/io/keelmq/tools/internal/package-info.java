/** What the command-line tools share. Not part of the public API. */
@NullMarked
package io.keelmq.tools.internal;

import org.jspecify.annotations.NullMarked;
