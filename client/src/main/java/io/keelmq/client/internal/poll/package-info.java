/** The pull consumer. */
@NullMarked
package io.keelmq.client.internal.poll;

import org.jspecify.annotations.NullMarked;
