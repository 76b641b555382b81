/** Looks at queues, groups and messages for operators. Its calls block, and run on the desk. */
@NullMarked
package io.keelmq.core.internal.inspect;

import org.jspecify.annotations.NullMarked;
