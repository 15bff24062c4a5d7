/** A feed of changes into a RocketMQ topic. */
@NullMarked
package io.cdcstream.target.rocketmq;

import org.jspecify.annotations.NullMarked;
