/** Values that the broker and its clients must interpret alike, whatever the protocol. */
@NullMarked
package io.keelmq.common.internal.model;

import org.jspecify.annotations.NullMarked;
