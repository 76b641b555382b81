/** Consumer groups: their settings, members and queue locks. */
@NullMarked
package io.keelmq.broker.internal.groups;

import org.jspecify.annotations.NullMarked;
