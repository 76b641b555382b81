/** Parses times as people write them, for the broker's API and the tools. */
@NullMarked
package io.keelmq.common.internal.time;

import org.jspecify.annotations.NullMarked;
