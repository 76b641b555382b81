/** Manages consumer and producer groups: their settings, members, queue locks and queue assignment. */
@NullMarked
package io.keelmq.core.internal.groups;

import org.jspecify.annotations.NullMarked;
