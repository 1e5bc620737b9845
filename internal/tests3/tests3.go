// Package tests3 runs a throw-away SeaweedFS for tests, as an S3 store on loopback.
package tests3

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

const (
	key    = "test"
	secret = "test-secret"
	region = "us-east-1"
	// There is one bucket, because SeaweedFS makes new volumes for each.
	bucket = "offprint"
)

// Server is a running SeaweedFS.
type Server struct{ Endpoint string }

// Start runs a server until the test ends. Without SeaweedFS it skips the test, or under CI fails it.
func Start(t testing.TB) *Server {
	t.Helper()
	weed, err := exec.LookPath("weed")
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("SeaweedFS is not installed")
		}
		t.Skip("SeaweedFS is not installed")
	}
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, key, secret)
	assert.OK(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0", "-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0",
	}
	ports := freePorts(t, 8)
	var sockets []string // no flag moves these
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		sockets = append(sockets, "/tmp/seaweedfs-"+part+"-grpc-"+ports[2*i+1]+".sock")
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	assert.OK(t, err)
	defer log.Close()
	cmd := exec.CommandContext(context.Background(), weed, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "AWS_EC2_METADATA_DISABLED=true"}
	assert.OK(t, cmd.Start())
	t.Cleanup(func() {
		assert.OK(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		for _, socket := range sockets {
			_ = os.Remove(socket) // not every version makes them
		}
	})
	s := &Server{"http://127.0.0.1:" + ports[0]}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err = s.prepare(t.Context()); err == nil {
			return s
		}
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			t.Fatalf("SeaweedFS did not start: %v\n%s", err, said)
		}
	}
}

// prepare makes the bucket, and writes twice: SeaweedFS 4.18 holds its second write until it is 15 seconds old.
func (s *Server) prepare(ctx context.Context) error {
	client := s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint, UsePathStyle: true, Region: region, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(key, secret, ""),
	})
	_, _ = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(bucket)}) // an earlier round may have made it
	for range 2 {
		_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: aws.String(bucket), Key: aws.String("ready"), Body: strings.NewReader("yes")})
		if err != nil {
			return err
		}
	}
	return nil
}

// Bucket returns the s3:// URL of an empty prefix, and points the SDK at the server until the test ends.
func (s *Server) Bucket(t testing.TB) string {
	t.Helper()
	Setenv(t, s.Endpoint)
	return "s3://" + bucket + "/" + artifact.NewID()
}

// Setenv leaves the SDK the endpoint and the test's credentials, and nothing
// of the user's own: no variable, no shared file and no metadata service.
func Setenv(t testing.TB, endpoint string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // so that it is put back
			assert.OK(t, os.Unsetenv(name))
		}
	}
	for name, value := range variables(endpoint) {
		t.Setenv(name, value)
	}
}

// BucketForCommands is Bucket for a parallel test. It returns the variables to start a command with, in place of the user's AWS_ ones.
func (s *Server) BucketForCommands() (url string, env []string) {
	for name, value := range variables(s.Endpoint) {
		env = append(env, name+"="+value)
	}
	return "s3://" + bucket + "/" + artifact.NewID(), env
}

func variables(endpoint string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_REGION": region, "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	}
}

func freePorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		assert.OK(t, err)
		defer listener.Close() // held until all are chosen, so that they differ
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}
