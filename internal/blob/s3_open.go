package blob

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/offprint-dev/offprint/artifact"
)

const connectWithin = 5 * time.Second

// ParseS3 splits s3://BUCKET/PREFIX. The prefix is empty or ends in a slash.
func ParseS3(address string) (bucket, prefix string, err error) {
	scheme, rest, _ := strings.Cut(address, "://")
	bucket, prefix, _ = strings.Cut(rest, "/")
	if !strings.EqualFold(scheme, "s3") || bucket == "" || strings.ContainsAny(bucket, ": ") || strings.ContainsAny(rest, "@?#") {
		// Not quoted, since it may hold a key.
		return "", "", artifact.Errorf(artifact.CodeUsage, "--blobs is not of the form s3://BUCKET/PREFIX").
			WithHint("The store's address goes in $AWS_ENDPOINT_URL, its region in $AWS_REGION, and keys in $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY.")
	}
	if prefix = path.Clean("/" + prefix)[1:]; prefix != "" {
		prefix += "/"
	}
	return bucket, prefix, nil
}

// OpenS3 connects to s3://BUCKET/PREFIX with the SDK's usual settings, and
// proves that it can be used. Large uploads pass through spoolDir.
// It gives up on a connection that is silent for as long as patience.
func OpenS3(ctx context.Context, address, spoolDir string, patience time.Duration) (*S3, error) {
	bucket, prefix, err := ParseS3(address)
	if err != nil {
		return nil, err
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(httpClient(patience)), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "cannot read the AWS settings: %w", err).
			WithHint("Correct $AWS_PROFILE, the other AWS_ variables or ~/.aws/config.")
	}
	s := &S3{bucket: bucket, prefix: prefix, spoolDir: spoolDir, client: s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		// Other stores seldom have a host name for each bucket, or AWS's newer checksums.
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		}
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // a range has none
	})}
	ctx, cancel := context.WithTimeout(ctx, max(patience, artifact.StoragePatience))
	defer cancel()
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, artifact.Errorf(artifact.CodeFailed, "found no credentials for %s: %w", s, err).
			WithHint("Set $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, or $AWS_PROFILE, or give this machine a role.")
	}
	if err := s.probe(ctx); err != nil {
		return nil, s.unusable(err)
	}
	return s, nil
}

// String says where the objects are.
func (s *S3) String() string {
	where := strings.TrimSuffix("s3://"+s.bucket+"/"+s.prefix, "/")
	if endpoint, err := url.Parse(aws.ToString(s.client.Options().BaseEndpoint)); err == nil && endpoint.Host != "" {
		where += " at " + endpoint.Host
	}
	return where
}

// probe makes each kind of request. It lists first, because some stores make a missing bucket for whoever writes to it.
func (s *S3) probe(ctx context.Context) error {
	if _, err := s.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &s.prefix, MaxKeys: aws.Int32(1)}); err != nil {
		return err
	}
	name := artifact.NewID() + ".probe"
	if err := s.put(ctx, name, strings.NewReader(name)); err != nil {
		return err
	}
	body, err := s.get(ctx, name, 0, 1)
	if err == nil {
		err = body.Close()
	}
	return errors.Join(err, s.delete(ctx, name))
}

func httpClient(patience time.Duration) *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		dial := t.DialContext
		t.MaxIdleConnsPerHost, t.IdleConnTimeout = 64, patience/2
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, min(patience, connectWithin))
			defer cancel()
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, patience}, nil
		}
	})
}

// watchedConn fails when nothing moves either way. A limit on a whole request could not suit every size.
type watchedConn struct {
	net.Conn
	patience time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // fails only if Read will
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // fails only if Write will
	return c.Conn.Write(p)
}
