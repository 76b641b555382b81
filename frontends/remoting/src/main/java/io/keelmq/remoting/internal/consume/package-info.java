/** Serves consumers' requests: pulls, pops, offsets, membership and look-ups. */
@NullMarked
package io.keelmq.remoting.internal.consume;

import org.jspecify.annotations.NullMarked;
