/** Serves POP consumption, where members of a group lease messages from any queue and acknowledge them one by one. */
@NullMarked
package io.keelmq.core.internal.pop;

import org.jspecify.annotations.NullMarked;
