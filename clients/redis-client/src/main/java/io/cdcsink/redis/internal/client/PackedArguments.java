package io.cdcsink.redis.internal.client;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A command's arguments, already in Redis's protocol. Lettuce would make an object for each
 * argument, and pass each through a codec on Netty's thread.
 */
final class PackedArguments extends CommandArgs<byte[], byte[]> {
  /** "$", up to ten digits, and two line ends. */
  private static final int FRAMING = 15;

  private final byte[] firstKey;
  private final int count;
  private final byte[] packed;
  private int size;

  /** On a Cluster, {@code firstKey} picks the node. */
  PackedArguments(byte[] firstKey, List<byte[]> arguments) {
    super(ByteArrayCodec.INSTANCE);
    this.firstKey = firstKey;
    count = arguments.size();
    int capacity = 0;
    for (byte[] argument : arguments) {
      capacity += FRAMING + argument.length;
    }
    packed = new byte[capacity];
    for (byte[] argument : arguments) {
      packed[size++] = '$';
      putDigits(argument.length);
      endLine();
      System.arraycopy(argument, 0, packed, size, argument.length);
      size += argument.length;
      endLine();
    }
  }

  private void putDigits(int number) {
    if (number >= 10) {
      putDigits(number / 10);
    }
    packed[size++] = (byte) ('0' + number % 10);
  }

  private void endLine() {
    packed[size++] = '\r';
    packed[size++] = '\n';
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public ByteBuffer getFirstEncodedKey() {
    return ByteBuffer.wrap(firstKey);
  }

  @Override
  public void encode(ByteBuf out) {
    out.writeBytes(packed, 0, size);
  }
}
