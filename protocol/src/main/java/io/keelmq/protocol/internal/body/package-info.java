/** What the bodies of frames hold. */
@NullMarked
package io.keelmq.protocol.internal.body;

import org.jspecify.annotations.NullMarked;
