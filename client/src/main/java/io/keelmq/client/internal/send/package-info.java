/** Encodes send requests and decodes their acknowledgements. */
@NullMarked
package io.keelmq.client.internal.send;

import org.jspecify.annotations.NullMarked;
