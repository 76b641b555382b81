/** Manages the broker's topics, both stored and built in. */
@NullMarked
package io.keelmq.core.internal.topics;

import org.jspecify.annotations.NullMarked;
