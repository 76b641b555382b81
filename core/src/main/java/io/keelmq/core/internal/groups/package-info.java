/** Consumer groups: their settings, members and queue locks. */
@NullMarked
package io.keelmq.core.internal.groups;

import org.jspecify.annotations.NullMarked;
