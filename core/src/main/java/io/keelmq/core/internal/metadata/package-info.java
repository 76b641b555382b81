/** The thread on which topics and groups are changed. */
@NullMarked
package io.keelmq.core.internal.metadata;

import org.jspecify.annotations.NullMarked;
