# Carries TCP connections of this container's loopback over standard input and output, until the input ends.
# It mirrors tarebench/sandbox/bridge.py, which describes the frames. It uses no module, so it needs no other file.
my ($WINDOW, $PIECE, $MOST_CONNECTIONS) = (1 << 18, 1 << 16, 256);
my ($AF_INET, $SOCK_STREAM, $SOL_SOCKET, $SO_REUSEADDR, $IPPROTO_TCP, $TCP_NODELAY) = (2, 1, 1, 2, 6, 1);
my ($F_SETFL, $O_NONBLOCK, $EAGAIN, $SHUT_WR) = (4, 04000, 11, 1);
my ($in, $out, $last_id, $listener, %connections) = ('', '', -1);
$SIG{PIPE} = 'IGNORE';

sub address { pack 'S n C4 x8', $AF_INET, $_[0], 127, 0, 0, 1 }

sub frame { $out .= pack 'a N N', $_[0], $_[1], $_[2] // 0 }

sub listen_on {
    my ($port, $tries) = (@_, 0);
    socket $listener, $AF_INET, $SOCK_STREAM, 0 or die "socket: $!\n";
    setsockopt $listener, $SOL_SOCKET, $SO_REUSEADDR, 1;
    # The relay of an agent's earlier run in this container may still be ending.
    until (bind $listener, address($port) and listen $listener, 1024) {
        die "port $port: $!\n" if ++$tries > 500;
        select undef, undef, undef, 0.02;
    }
    fcntl $listener, $F_SETFL, $O_NONBLOCK;
    frame('L', 0, $port);
}

sub add {
    my ($id, $socket) = @_;
    fcntl $socket, $F_SETFL, $O_NONBLOCK;
    setsockopt $socket, $IPPROTO_TCP, $TCP_NODELAY, 1;
    $connections{$id} = {socket => $socket, credit => $WINDOW, pending => '', reading => 1, writing => 1};
}

sub stop_reading {
    my ($id, $connection) = @_;
    frame('E', $id) if delete $connection->{reading};
}

sub handle {
    my ($kind, $id, $number, $data) = @_;
    return listen_on($number) if $kind eq 'L';
    if ($kind eq 'O') {
        socket my $socket, $AF_INET, $SOCK_STREAM, 0 or return frame('S', $id), frame('E', $id);
        add($id, $socket);
        return connect $socket, address($number);    # A refusal shows at the first read.
    }
    my $connection = $connections{$id} or return;
    $connection->{pending} .= $data if $kind eq 'D' and $connection->{writing};
    $connection->{credit} += $number if $kind eq 'A';
    $connection->{ended} = 1 if $kind eq 'E';
    stop_reading($id, $connection) if $kind eq 'S';
}

sub receive {
    my $size = sysread STDIN, $in, $WINDOW, length $in;
    exit unless $size or !defined $size && $! == $EAGAIN;
    while (length $in >= 9) {
        my ($kind, $id, $number) = unpack 'a N N', $in;
        my $end = $kind eq 'D' ? 9 + $number : 9;
        last if length $in < $end;
        handle($kind, $id, $number, substr substr($in, 0, $end, ''), 9);
    }
}

sub read_from {
    my ($id, $connection) = @_;
    my $credit = $connection->{credit};
    my $size = sysread $connection->{socket}, my $data, $credit < $PIECE ? $credit : $PIECE;
    return if !defined $size and $! == $EAGAIN;
    return stop_reading($id, $connection) unless $size;
    $connection->{credit} -= $size;
    frame('D', $id, $size);
    $out .= $data;
}

sub write_to {
    my ($id, $connection) = @_;
    if (length $connection->{pending}) {
        my $size = syswrite $connection->{socket}, $connection->{pending};
        if (defined $size) {
            substr $connection->{pending}, 0, $size, '';
            frame('A', $id, delete $connection->{written}) if ($connection->{written} += $size) >= $WINDOW / 2;
        } elsif ($! != $EAGAIN) {
            @$connection{'pending', 'writing'} = ('', 0);
            frame('S', $id);
        }
    }
    if ($connection->{writing} and $connection->{ended} and !length $connection->{pending}) {
        shutdown $connection->{socket}, $SHUT_WR;
        $connection->{writing} = 0;
    }
}

fcntl STDOUT, $F_SETFL, $O_NONBLOCK;
while (1) {
    my ($readable, $writable) = ('', '');
    vec($readable, 0, 1) = 1;
    vec($writable, 1, 1) = 1 if length $out;
    vec($readable, fileno $listener, 1) = 1 if $listener and keys %connections < $MOST_CONNECTIONS;
    for my $connection (values %connections) {
        my $fd = fileno $connection->{socket};
        vec($readable, $fd, 1) = 1 if $connection->{reading} and $connection->{credit} and length $out < $WINDOW;
        vec($writable, $fd, 1) = 1 if length $connection->{pending};
    }
    next if select($readable, $writable, undef, undef) < 0;
    receive() if vec $readable, 0, 1;
    for my $id (keys %connections) {
        my $connection = $connections{$id};
        read_from($id, $connection) if $connection->{reading} and vec $readable, fileno $connection->{socket}, 1;
        write_to($id, $connection);
        delete $connections{$id} unless $connection->{reading} or $connection->{writing};
    }
    if ($listener and vec $readable, fileno $listener, 1 and accept my $socket, $listener) {
        add($last_id += 2, $socket);
        frame('O', $last_id);
    }
    substr $out, 0, syswrite(STDOUT, $out) // 0, '' if length $out;
}
